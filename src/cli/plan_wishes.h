#pragma once

#include "cli/command.h"
#include "solve/wish.h"

namespace stackmend {

// The operands and the lines of each -r file. A file's options go to the machine's installer options.
std::vector<Wish> read_wishes(const Arguments& arguments, const StackTables& tables, PlanMachine& machine);

}  // namespace stackmend
