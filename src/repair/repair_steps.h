#pragma once

#include <functional>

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
  // Told what is about to take time: "installing with uv".
  using Announcer = std::function<void(std::string)>;
  // Leaves a wheel for each of these changes in the journal's download directory.
  using WheelFetcher = std::function<void(const std::vector<PackageChange>&, const WheelTool&)>;

  // Changes nothing. Throws RepairError if a tool is missing. `conda` is null outside a conda prefix.
  RepairSteps(const Machine& machine, const Target& target, const RepairPlan& plan, const CondaTool* conda,
              Announcer announce);

  // One for each of the plan's changes.
  std::vector<ChangedPackage> packages() const;
  Strings in_words() const;
  const std::optional<Activation>& activation() const { return m_activation; }

  // Brings all that apply() needs onto this machine, but for opam's sources, and leaves the environment
  // alone.
  void download(const Journal& journal, const WheelFetcher& fetch_wheels) const;
  // The scope of an undo. Call it after the download. Throws RepairError if the plan would overwrite a file
  // that no package owns.
  Footprint footprint(const Journal& journal) const;
  void apply(const Journal& journal) const;

 private:
  std::string tool_for(const PackageChange& change) const;
  void refuse_to_overwrite_unowned_files(const Footprint& footprint) const;

  const Machine& m_machine;
  const Target& m_target;
  const RepairPlan& m_plan;
  const CondaTool* m_conda;
  Announcer m_announce;
  std::vector<PackageChange> m_wheel_changes;
  std::vector<PackageChange> m_conda_changes;
  std::optional<WheelTool> m_wheels;
  std::optional<OpamTool> m_opam;
  std::optional<Activation> m_activation;
};

// The journal's entry for these steps, but for its proof.
RepairRecord record_of(const Target& target, const RepairSteps& steps, const RepairPlan& plan);

}  // namespace stackmend
