#pragma once

#include <map>

#include "base/text.h"

namespace stackmend {

// By section, then by key in lower case.
using IniFile = std::map<std::string, std::map<std::string, std::string>>;

// As Python's configparser reads it: `=` or `:`, whole-line comments, and deeper lines that continue a value.
IniFile parse_ini(std::string_view text);

}  // namespace stackmend
