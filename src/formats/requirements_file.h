#pragma once

#include "base/text.h"

namespace stackmend {

struct RequirementsLine {
  enum class Kind {
    requirement,
    include,  // -r: `text` is the file
    option,   // for the installer, such as -e or --extra-index-url, or a path or URL: `words` has it
  };

  Kind kind = Kind::requirement;
  size_t number = 0;
  std::string text;
  Strings words;
};

// pip's requirements.txt, without comments, continuations and hashes.
std::vector<RequirementsLine> parse_requirements_file(std::string_view text);

}  // namespace stackmend
