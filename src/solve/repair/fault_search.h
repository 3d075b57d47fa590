#pragma once

#include "solve/repair/trial.h"

namespace stackmend::solve {

struct Mending {
  SharedTrial trial;  // null if nothing was found
  Strings reasons;    // why not
  // The package that is at fault, if the sources have no release of it at all.
  std::string unpublished;
};

// The smallest move after which `fault`, one of the trial's errors, is gone and no error is new.
Mending mend(const SharedTrial& from, const Cause& fault);

// A change of this one package after which all of the faults are gone. Null if there is none.
SharedTrial mend_all_with(const SharedTrial& from, const Package& package,
                          const std::vector<const Cause*>& faults);

}  // namespace stackmend::solve
