#pragma once

#include "diagnose/live_verdict.h"

// A repair is proven when its findings are gone and no error is new, by `check` and, as far as the machine
// allows, by the real import.
namespace stackmend {

struct Examination {
  Report report;                    // from the files alone
  std::vector<LiveImport> imports;  // the same ones before and after
};

// The module whose import the finding breaks first. Empty if there is none.
std::string import_broken_by(const Finding& finding);

// Why the findings need no repair: the imports that they predict to fail work.
std::optional<std::string> reason_to_leave_alone(const std::vector<Finding>& mended,
                                                 const Examination& before);

// Why the repair is not proven.
std::optional<std::string> objection_to_repair(const std::vector<Finding>& mended, const Examination& before,
                                               const Examination& after);

// Puts the imports that do not work into the report: as findings, or as unknown where this machine cannot
// tell. Returns a sentence for each.
Strings report_failing_imports(Examination& examination);

}  // namespace stackmend
