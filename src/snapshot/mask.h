#pragma once

#include "model/snapshot.h"
#include "snapshot/variable_mask.h"

namespace stackmend {

// What must not leave the machine.
struct PersonalDetails {
  Strings users;
  Strings hosts;
  std::map<std::string, std::string> variables;  // all of the process's; secrets are looked for in them
};

// The lists of data/masking.toml.
struct MaskingRules {
  Strings secret_words;
  Strings impersonal_names;
  Strings command_variables;
  Strings index_variables;
  CompilerWords compiler_words;
};

// Replaces users by USER and hosts by HOST, and leaves of URLs, quoted lines and variables what is known to
// be safe. Text from a log must be masked already; see logs/line_mask.h.
void mask_snapshot(Snapshot& snapshot, const PersonalDetails& details, const MaskingRules& rules);

// The part of that which a snapshot needs that an earlier release has masked.
void mask_variables(Snapshot& snapshot, const MaskingRules& rules);

}  // namespace stackmend
