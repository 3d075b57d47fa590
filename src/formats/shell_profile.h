#pragma once

#include "base/text.h"

namespace stackmend {

// A line of a shell's start-up file that sets a variable or reads another file.
struct ProfileStatement {
  size_t line = 0;
  std::string text;      // the whole line
  std::string variable;  // empty for `source FILE`
  // Without its quotes, and with `$NAME` and `~` still in it. A list of fish's is joined by colons.
  // A substitution has lost its command: `$()`.
  std::string value;
  bool is_guarded = false;  // it runs only if a test succeeds
};

// Reads sh, bash, zsh, csh and fish just far enough for these two statements. Nothing is run.
std::vector<ProfileStatement> parse_shell_profile(std::string_view text);

// Leaves of a line the files that it reads, the names of the variables that it sets, and the values of those
// that `is_shown` picks. Other commands and the comment go.
std::string mask_profile_line(std::string_view line, bool (*is_shown)(std::string_view));

}  // namespace stackmend
