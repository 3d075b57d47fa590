#pragma once

#include "ops/repair/repair_proof.h"
#include "probe/index/index_client.h"
#include "repair/activation.h"
#include "repair/conda_tool.h"
#include "repair/opam_tool.h"
#include "repair/site.h"
#include "repair/transaction.h"
#include "repair/wheel_tool.h"

namespace stackmend {

// A plan, with the tools that carry it out.
class RepairSteps {
 public:
  // Changes nothing. Throws RepairError if a tool is missing. `conda` is null outside a conda prefix.
  RepairSteps(const RepairTask& task, const RepairPlan& plan, const IndexClient& releases,
              const CondaTool* conda);

  // One for each of the plan's changes.
  std::vector<ChangedPackage> packages() const;
  Strings in_words() const;
  const std::optional<Activation>& activation() const { return m_activation; }

  // Brings all that apply() needs onto this machine, but for opam's sources, and leaves the environment
  // alone.
  void download(const Journal& journal) const;
  // Call it after the download. Throws RepairError if the plan would overwrite a file that no package owns.
  Footprint footprint(const Journal& journal) const;
  void apply(const Journal& journal) const;

 private:
  std::string tool_for(const PackageChange& change) const;
  void refuse_to_overwrite_unowned_files(const Footprint& footprint) const;

  const RepairTask& m_task;
  const RepairPlan& m_plan;
  const IndexClient& m_releases;
  const CondaTool* m_conda;
  std::vector<PackageChange> m_wheel_changes;
  std::vector<PackageChange> m_conda_changes;
  std::optional<WheelTool> m_wheels;
  std::optional<OpamTool> m_opam;
  std::optional<Activation> m_activation;
};

}  // namespace stackmend
