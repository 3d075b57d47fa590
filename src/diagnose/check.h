#pragma once

#include <future>
#include <span>

#include "diagnose/cause.h"
#include "diagnose/gpu/gpu_context.h"
#include "formats/wheel_tags.h"
#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

struct Program;

struct CheckOptions {
  Strings imports;                   // only these, in this order; everything if empty
  std::shared_future<GpuFacts> gpu;  // without it, the GPU is not judged
  std::optional<WheelName> wheel;    // set where the target is this wheel alone
  const Program* program = nullptr;  // only what this can reach, in place of `imports`
};

// "/home/user/env (venv, Python 3.11.2)"
std::string describe_target(const Target& target);

// The Fault::target of its findings: nothing if it is the only one.
std::string label_among(std::span<const Target> targets, const Target& target);
// Sets that and starts the summary with it, unless the finding has its target already.
void label_with_target(Finding& finding, const std::vector<Target>& targets, const Target& target);

// Finds what is broken in the targets, root cause first, from their files alone.
Report check(const Machine& machine, const std::vector<Target>& targets, const CheckOptions& options);

// The same before ranking. The causes point into `targets`, and the report gets all but its findings.
Causes find_causes(const Machine& machine, const std::vector<Target>& targets, const CheckOptions& options,
                   Report& report);

}  // namespace stackmend
