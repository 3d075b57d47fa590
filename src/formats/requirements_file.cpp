#include "formats/requirements_file.h"

namespace stackmend {
namespace {

// A `#` starts a comment only at the start of a word: URLs hold it too.
std::string_view without_comment(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (i == 0 || is_space(line[i - 1]))) return trim(line.substr(0, i));
  }
  return trim(line);
}

RequirementsLine classify(std::string_view line, size_t number) {
  for (const std::string_view option : {"--requirement", "-r"}) {
    if (!line.starts_with(option)) continue;
    line = trim(line.substr(option.size()));
    return {RequirementsLine::Kind::include, number, std::string(line.substr(line.starts_with('=') ? 1 : 0))};
  }
  const std::string_view first = before(before(line, "@"), ";");
  if (line.starts_with('-') || line.starts_with('.') || contains(first, "/") || first.ends_with(".whl")) {
    RequirementsLine option{RequirementsLine::Kind::option, number, std::string(line)};
    for (const std::string_view word : split_words(line)) option.words.emplace_back(word);
    return option;
  }
  return {RequirementsLine::Kind::requirement, number, std::string(trim(before(line, " --")))};
}

}  // namespace

std::vector<RequirementsLine> parse_requirements_file(std::string_view text) {
  std::vector<RequirementsLine> found;
  const std::string clean =
      replace_all(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"), "\u00a0", " ");
  const std::vector<std::string_view> lines = split_lines(clean);
  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t number = i + 1;
    std::string line(without_comment(lines[i]));
    while (line.ends_with('\\')) {
      line.back() = ' ';
      if (i + 1 < lines.size()) line += without_comment(lines[++i]);
    }
    if (!trim(line).empty()) found.push_back(classify(trim(line), number));
  }
  return found;
}

}  // namespace stackmend
