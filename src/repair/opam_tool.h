#pragma once

#include "model/repair_plan.h"
#include "repair/footprint.h"
#include "repair/tool_run.h"

namespace stackmend {

// opam 2.1 or later. Each call throws RepairError.
class OpamTool {
 public:
  OpamTool(const ProcessVariables& variables, const std::vector<PackageChange>& changes);

  // The files of the packages and of those that depend on them, which opam builds again too.
  void add_to(Footprint& footprint) const;
  // It also fetches the sources: `opam reinstall` has no --download-only.
  void apply() const;

 private:
  ChildRequest m_request;
  Strings m_packages;
};

// The paths in a switch's install/NAME.changes, where each is followed by its digest in braces.
Strings paths_in_opam_changes(std::string_view text);

}  // namespace stackmend
