#pragma once

#include "formats/requirement.h"

namespace stackmend {

// One statement of a requirements file. A line with several options gives one for each.
struct RequirementsLine {
  enum class Kind {
    requirement,
    option,   // -r and -c too
    invalid,  // `value` says why
  };

  Kind kind = Kind::requirement;
  size_t number = 0;
  std::string option;  // the long name, such as "--index-url"
  std::string value;   // the option's; or the requirement as written, without its options
  // For a path or a URL, the name is empty unless `#egg=` or a wheel's file name gives it.
  Requirement requirement;
  bool is_editable = false;
  Strings hashes;                // as "sha256:..."
  bool has_own_options = false;  // other than hashes, such as --config-settings
  bool has_variables = false;
  // An environment variable was filled in elsewhere than in a URL's login, so the text may hold a secret.
  bool may_be_secret = false;
};

// pip's requirements.txt. `${NAME}` is filled in from `variables`. Included files are not followed.
std::vector<RequirementsLine> parse_requirements_file(std::string_view text,
                                                      const std::map<std::string, std::string>& variables);

}  // namespace stackmend
