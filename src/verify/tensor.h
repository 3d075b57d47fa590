#pragma once

#include <cstdint>

#include "base/text.h"

namespace stackmend::verify {

using Shape = std::vector<size_t>;

// Every type is held as doubles, so no integer of the known answers exceeds 2^53.
struct Tensor {
  std::string type = "float32";  // by NumPy's name
  Shape shape;
  std::vector<double> values;  // the last dimension varies fastest
};

size_t element_count(const Shape& shape);
inline bool is_integer_type(std::string_view type) { return contains(type, "int"); }

// As a cast would: floats to the nearest, ties to even; integers towards zero, wrapping around.
double round_to_type(std::string_view type, double value);

// "[3, 4]"
std::string shape_text(const Shape& shape);
// "float32[3, 4] 0.5, 1.25, ..."
std::string tensor_text(const Tensor& tensor);

// The same numbers on every machine, which the standard library's distributions do not promise.
class RandomNumbers {
 public:
  explicit RandomNumbers(std::string_view seed);

  double between(double low, double high);
  Tensor tensor(const std::string& type, const Shape& shape, double low, double high);

 private:
  uint64_t m_state = 0;
};

}  // namespace stackmend::verify
