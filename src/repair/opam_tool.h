#pragma once

#include "model/repair_plan.h"
#include "repair/tool_run.h"

namespace stackmend {

// opam 2.1 or later. Each call throws RepairError.
class OpamTool {
 public:
  OpamTool(const ProcessVariables& variables, const std::vector<PackageChange>& changes);

  // It also fetches the sources: `opam reinstall` has no --download-only.
  void apply() const;

 private:
  ChildRequest m_request;
};

}  // namespace stackmend
