#pragma once

#include <string_view>
#include <utility>

namespace stackmend {

// Marks that differ with the tool, the language and the editor, and how the rules see them.
inline constexpr std::pair<std::string_view, std::string_view> k_plain_punctuation[] = {
    {"'", "\""},     {"`", "\""},    {"‘", "\""},       {"’", "\""},  {"“", "\""},       {"”", "\""},
    {"„", "\""},     {"‚", "\""},    {"«\u00A0", "\""}, {"« ", "\""}, {"\u00A0»", "\""}, {" »", "\""},
    {"«", "\""},     {"»", "\""},    {"「", "\""},      {"」", "\""}, {"：", ": "},      {"\u00A0:", ":"},
    {"\u00A0", " "}, {"\u200B", ""}, {"\uFEFF", ""},    {"│", " "}};

}  // namespace stackmend
