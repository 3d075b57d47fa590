#include "report/shell.h"

#include "base/encoding.h"

namespace stackmend {
namespace {

std::string quoted(const std::string& word) {
  const auto is_plain = [](char c) { return is_word_character(c) || contains("@%+=:,./-", {&c, 1}); };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  if (printable(word) == word) return "'" + replace_all(word, "'", "'\\''") + "'";
  // Bytes that cannot be shown must still arrive when the line is pasted.
  const std::string escaped = replace_all(replace_all(word, "\\", "\\\\"), "'", "\\'");
  return "$'" + printable(replace_all(escaped, "\t", "\\t")) + "'";
}

}  // namespace

std::string shell_line(const Strings& arguments) {
  Strings words;
  for (const std::string& argument : arguments) words.push_back(quoted(argument));
  return join(words, " ");
}

}  // namespace stackmend
