#pragma once

#include <functional>

#include "diagnose/check.h"
#include "ops/request.h"

namespace stackmend {

// Throws InputError for a word that is no module's name. Nothing else may reach `python -c`.
void require_module_names(const Strings& imports);

// The one way from targets to a report whose remedies are ready to be shown. The machine must outlive it.
class Diagnoser {
 public:
  // Starts to gather the GPU's facts: nvidia-smi may take seconds, which the simulation can use.
  Diagnoser(const Machine& machine, std::vector<Target> targets, Strings imports, const GpuOptions& gpu,
            ReleaseOptions releases, const Program* program = nullptr);
  Diagnoser(const Machine& machine, std::vector<Target> targets, CheckOptions options,
            ReleaseOptions releases);
  Diagnoser(const Diagnoser&) = delete;

  // May add findings and remedies.
  using Refinement = std::function<void(Report&)>;

  // Both of the following.
  Report diagnose(const Refinement& refine = {}) const;
  // Enough to decide by, but its commands are not yet fit to be shown.
  Report find_faults() const;
  // For a report about these targets, from their files, a log or a run.
  void complete_remedies(Report& report, const Refinement& refine = {}) const;

  const Machine& machine() const { return m_machine; }
  const std::vector<Target>& targets() const { return m_targets; }
  const CheckOptions& options() const { return m_options; }
  const GpuFacts& gpu() const { return m_options.gpu.get(); }

 private:
  void plan_gpu_remedies(Report& report) const;

  const Machine& m_machine;
  std::vector<Target> m_targets;
  CheckOptions m_options;  // waits for the thread that reads m_targets, so it comes after them
  ReleaseOptions m_releases;
};

}  // namespace stackmend
