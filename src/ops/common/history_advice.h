#pragma once

#include <span>

#include "history/bounds.h"
#include "model/environment.h"
#include "model/machine.h"
#include "ops/request.h"

namespace stackmend {

// Gives the findings about these targets the exact fixes that are known without an index.
void advise_offline(const Machine& machine, std::span<const Target> targets, const ReleaseOptions& options,
                    Report& report);

// What `stackmend fix` is to get to work: the command if there is one, or else these imports.
struct SearchGoal {
  Strings imports;
  Strings command;
};

// Where the first fix of an error takes a search of the releases, that becomes `stackmend fix`. Returns
// whether it did.
bool offer_search(const Machine& machine, const Target& target, const SearchGoal& goal,
                  const ReleaseOptions& options, Report& report);

}  // namespace stackmend
