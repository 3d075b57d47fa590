#include "ops/common/diagnosis.h"

#include "ops/common/gpu_facts.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/plan_machine.h"
#include "solve/planned_remedies.h"

namespace stackmend {

GpuFacts gather_gpu_facts(const Machine& machine, const std::vector<Target>& targets,
                          const Arguments& arguments) {
  GpuFacts facts{.tables = knowledge()};
  facts.gpu = read_gpu(machine, facts.tables, arguments);
  for (const Target& target : targets) {
    facts.installs[target.path] = find_cuda_installs(machine, target.python ? &*target.python : nullptr);
  }
  return facts;
}

void plan_gpu_remedies(const Machine& machine, const std::vector<Target>& targets, const GpuFacts& facts,
                       Report& report) {
  if (targets.size() != 1 || !targets[0].python) return;
  for (Finding& finding : report.findings) {
    narrow_drift_remedy(facts.tables, targets[0].python->packages, finding);
    if (!calls_for_a_plan(facts.tables, finding)) continue;
    PlanMachine described = probe_plan_machine(machine, &*targets[0].python);
    described.gpu = facts.gpu;
    add_planned_remedies(facts.tables, described, finding);
  }
}

}  // namespace stackmend
