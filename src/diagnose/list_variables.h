#pragma once

#include "model/finding.h"
#include "model/machine.h"

// Changes to a variable that lists directories or libraries. Its other entries stay.
namespace stackmend {

SetVariable with_entry_first(const Machine& machine, const std::string& variable, const std::string& entry);
// Takes off each entry that leads to `path`.
Remedy take_off_variable(const Machine& machine, const std::string& variable, const std::string& path);

}  // namespace stackmend
