#pragma once

#include "verify/task.h"

namespace stackmend::verify {

// How a device computes in float32.
enum class Arithmetic {
  cpu,
  gpu,   // with approximate functions, and convolutions by transforms
  tf32,  // besides, products may round their factors to 10 bits
};

// The error allowed in a result of this task, as a share of its largest number or of 1, whichever is more.
double tolerance_of(const Task& task, const std::string& type, Arithmetic arithmetic);

struct Mismatch {
  std::string text;  // "gives 3 at [1, 2], not 4"
  std::string hint;  // what kind of fault would give that; may be empty
};

std::optional<Mismatch> compare(const Tensor& expected, const Tensor& actual, double tolerance);

}  // namespace stackmend::verify
