#include "verify/comparison.h"

#include <cmath>

#include "base/format.h"
#include "verify/reference.h"

namespace stackmend::verify {
namespace {

constexpr double k_rounding_error = 0.02;

struct WorstError {
  size_t index = 0;
  double share = 0;
};

WorstError worst_error(const Tensor& expected, const Tensor& actual) {
  double scale = 1;
  for (const double value : expected.values) scale = std::max(scale, std::abs(value));
  WorstError worst;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double share =
        std::isnan(actual.values[i]) ? HUGE_VAL : std::abs(actual.values[i] - expected.values[i]) / scale;
    if (share > worst.share) worst = {i, share};
  }
  return worst;
}

Shape position_of(size_t index, const Shape& shape) {
  Shape position(shape.size());
  for (size_t i = shape.size(); i-- > 0; index /= shape[i]) position[i] = index % shape[i];
  return position;
}

bool is_transpose(const Tensor& expected, const Tensor& actual, double tolerance) {
  if (expected.shape.size() != 2) return false;
  const Tensor turned = apply_operation("transpose", {&expected}, {});
  return turned.shape == actual.shape && worst_error(turned, actual).share <= tolerance;
}

}  // namespace

double tolerance_of(const Task& task, const std::string& type, Arithmetic arithmetic) {
  if (is_integer_type(type) ||
      is_one_of(task.operation, {"copy", "transpose", "cast", "max", "min", "max_pool", "relu"}))
    return 0;
  if (type == "float64") return 1e-12;
  if (type == "float16") return 5e-3;
  if (type == "bfloat16") return 4e-2;
  const Strings operations = task.operations();
  if (arithmetic == Arithmetic::tf32 && (includes(operations, "matmul") || includes(operations, "conv2d")))
    return 5e-3;
  return arithmetic == Arithmetic::cpu ? 1e-5 : 1e-4;
}

std::optional<Mismatch> compare(const Tensor& expected, const Tensor& actual, double tolerance) {
  const WorstError worst = actual.shape == expected.shape ? worst_error(expected, actual) : WorstError();
  const bool is_off = actual.shape != expected.shape || worst.share > tolerance;
  std::string hint =
      is_off && is_transpose(expected, actual, tolerance) ? "that is the right answer transposed" : "";
  if (actual.shape != expected.shape)
    return Mismatch{compose("has the shape {}, not {}", shape_text(actual.shape), shape_text(expected.shape)),
                    hint};
  if (actual.type != expected.type) return Mismatch{compose("gives {}, not {}", actual.type, expected.type)};
  if (!is_off) return std::nullopt;
  if (worst.share < k_rounding_error && !is_integer_type(expected.type)) {
    hint = compose("precision is lost: it is off by {:.1e} of the largest number, and {:g} is allowed",
                   worst.share, tolerance);
  }
  const int digits = is_integer_type(expected.type) ? 17 : expected.type == "float64" ? 14 : 8;
  return Mismatch{
      compose("gives {:.{}g}{}, not {:.{}g}", actual.values[worst.index], digits,
              expected.shape.empty() ? "" : " at " + shape_text(position_of(worst.index, expected.shape)),
              expected.values[worst.index], digits),
      hint};
}

}  // namespace stackmend::verify
