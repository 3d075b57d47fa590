#pragma once

#include "verify/task.h"

// The right answers, by plain loops in double precision.
namespace stackmend::verify {

// Throws std::logic_error for an operation that does not exist.
Tensor apply_operation(const std::string& operation, const std::vector<const Tensor*>& operands,
                       const std::vector<long long>& numbers);

struct ReferenceRun {
  std::vector<double> losses;
  std::vector<Tensor> shown;
};

// For a task without batches, whose inputs all have values. Gradients that it does not spell out are
// central differences.
ReferenceRun run_reference(const Task& task);

}  // namespace stackmend::verify
