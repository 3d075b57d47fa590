#pragma once

#include "diagnose/check.h"
#include "ops/command.h"

// What `check` does about the GPU before and after the diagnosis.
namespace stackmend {

GpuFacts gather_gpu_facts(const Machine& machine, const std::vector<Target>& targets,
                          const Arguments& arguments);

// Gives findings about a framework the commands that `plan` has for it.
void plan_gpu_remedies(const Machine& machine, const std::vector<Target>& targets, const GpuFacts& facts,
                       Report& report);

}  // namespace stackmend
