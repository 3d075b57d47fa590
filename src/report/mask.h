#pragma once

#include "model/snapshot.h"

namespace stackmend {

// What must not leave the machine.
struct PersonalDetails {
  Strings users;
  Strings hosts;
  std::map<std::string, std::string> variables;  // all of the process's; secrets are looked for in them
  Strings saved_variables;
  Strings secret_words;
  Strings impersonal_names;
};

// Replaces users by USER, hosts by HOST and secrets by ***, and cuts credentials and queries from URLs.
void mask_snapshot(Snapshot& snapshot, const PersonalDetails& details);

}  // namespace stackmend
