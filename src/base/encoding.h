#pragma once

#include <string>
#include <string_view>

namespace stackmend {

void append_utf8(std::string& text, char32_t code_point);

// The length of the well-formed UTF-8 character that starts the text, or 0.
size_t utf8_character_length(std::string_view text);

// A text file as an editor saved it: drops a byte-order mark and converts UTF-16 and old Mac line ends.
std::string decode_text(std::string bytes);

// Safe for a terminal: control characters, direction overrides and bytes that are not UTF-8 become escapes.
std::string printable(std::string_view text);

}  // namespace stackmend
