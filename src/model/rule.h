#pragma once

#include <string>

namespace stackmend {

// Something that the user has laid down about packages, and where.
struct Rule {
  std::string file;       // or an environment variable
  size_t line = 0;        // 0 where there is none
  std::string statement;  // follows the place: "pins numpy==1.26.4". Never holds a password.

  std::string place() const { return line == 0 ? file : file + ":" + std::to_string(line); }
  std::string text() const { return place() + " " + statement; }
  bool operator==(const Rule&) const = default;
};

}  // namespace stackmend
