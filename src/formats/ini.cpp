#include "formats/ini.h"

namespace stackmend {

IniFile parse_ini(std::string_view text) {
  IniFile file;
  std::string section;
  std::string* value = nullptr;
  size_t key_indent = 0;
  for (const std::string_view raw : split_lines(text)) {
    const std::string_view line = trim(raw);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    const size_t indent = raw.find_first_not_of(" \t");
    if (value != nullptr && indent > key_indent) {
      value->append("\n").append(line);
    } else if (line[0] == '[') {
      section = before(line.substr(1), "]");
      value = nullptr;
    } else if (const size_t mark = line.find_first_of("=:"); mark != std::string_view::npos) {
      value = &(file[section][lower(trim(line.substr(0, mark)))] = trim(line.substr(mark + 1)));
      key_indent = indent;
    }
  }
  return file;
}

}  // namespace stackmend
