#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stackmend::python {

// The letters before a string's quote, in lower case.
std::string prefix_of(std::string_view literal);

// Text with its escapes undone. Nothing for an escape that names a character by its number or name.
std::optional<std::string> unescaped(std::string_view text);

// Python 2 has these escapes only in unicode strings.
bool has_broken_escape(std::string_view literal);

struct FormattedPart {
  std::string_view text;  // plain text, or the source of a field's expression
  bool is_field = false;
  bool is_formatted = false;  // the field has a conversion or a format
};

// The parts of what stands between an f-string's quotes. Nothing if its braces do not match.
std::optional<std::vector<FormattedPart>> formatted_parts(std::string_view contents, bool is_raw);

}  // namespace stackmend::python
