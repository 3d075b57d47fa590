#include "cli/gpu_check_support.h"

#include "base/error.h"
#include "base/format.h"
#include "cli/gpu_options.h"
#include "cli/live_check.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/plan_machine.h"
#include "solve/planned_remedies.h"

namespace stackmend {

GpuFacts gather_gpu_facts(const Machine& machine, const std::vector<Target>& targets,
                          const Arguments& arguments) {
  GpuFacts facts{.tables = read_tables(arguments)};
  facts.gpu = read_gpu(machine, facts.tables, arguments);
  for (const Target& target : targets) {
    facts.installs[target.path] = find_cuda_installs(machine, target.python ? &*target.python : nullptr);
  }
  // The tables are parsed on first use, which is better here than after the simulation.
  for (const char* kind : {"framework", "build", "toolkit", "known_bad"}) facts.tables.rows(kind);
  return facts;
}

CheckOptions check_options_for(const Machine& machine, const std::vector<Target>& targets,
                               const Arguments& arguments) {
  const Strings imports = imports_of(arguments);
  for (const Target& target : targets) {
    if (!imports.empty() && target.kind != Target::Kind::python)
      throw InputError(compose("--import needs a Python environment, and {} is none", target.path));
  }
  return {imports, std::async([&] { return gather_gpu_facts(machine, targets, arguments); })};
}

void plan_gpu_remedies(const Machine& machine, const std::vector<Target>& targets, const GpuFacts& facts,
                       Report& report) {
  if (targets.size() != 1 || !targets[0].python) return;
  for (Finding& finding : report.findings) {
    if (!calls_for_a_plan(facts.tables, finding)) continue;
    PlanMachine described = probe_plan_machine(machine, &*targets[0].python);
    described.gpu = facts.gpu;
    add_planned_remedies(facts.tables, described, finding);
  }
}

}  // namespace stackmend
