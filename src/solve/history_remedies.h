#pragma once

#include "diagnose/advisor.h"
#include "history/bounds.h"
#include "model/install_rules.h"

// The fixes that the history gives for the needs of a report's findings. They go before the other fixes, and
// the headline learns when the change came. One command serves all the errors that it can.
namespace stackmend {

// An error, or drift in an optional part.
bool calls_for_history(const Finding& finding);

// `label` is the Fault::target of the findings about this environment.
void advise_from_history(const History& history, const Advisor& advisor, const WheelTarget& wheels,
                         const InstallRules& rules, const std::string& label, Report& report);

// Where no environment is at hand, and `shown` is what a log shows of it.
void advise_from_history(const History& history, const Installation& shown, Report& report);

}  // namespace stackmend
