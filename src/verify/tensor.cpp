#include "verify/tensor.h"

#include <cmath>

#include "base/format.h"

namespace stackmend::verify {
namespace {

constexpr size_t k_values_shown = 6;

double round_to_bits(double value, int significant_bits, int least_exponent) {
  int exponent = 0;
  std::frexp(value, &exponent);
  const int step = std::max(exponent, least_exponent) - significant_bits;
  return std::ldexp(std::nearbyint(std::ldexp(value, -step)), step);
}

}  // namespace

size_t element_count(const Shape& shape) {
  size_t count = 1;
  for (const size_t size : shape) count *= size;
  return count;
}

double round_to_type(std::string_view type, double value) {
  if (type == "float32") return static_cast<float>(value);
  if (type == "float16") return round_to_bits(value, 11, -13);
  if (type == "bfloat16") return round_to_bits(value, 8, -125);
  if (!is_integer_type(type)) return value;
  const auto whole = static_cast<int64_t>(value);
  if (type == "uint8") return static_cast<uint8_t>(whole);
  if (type == "int8") return static_cast<int8_t>(whole);
  if (type == "int16") return static_cast<int16_t>(whole);
  return type == "int32" ? static_cast<int32_t>(whole) : static_cast<double>(whole);
}

std::string shape_text(const Shape& shape) {
  Strings sizes;
  for (const size_t size : shape) sizes.push_back(std::to_string(size));
  return "[" + join(sizes, ", ") + "]";
}

std::string tensor_text(const Tensor& tensor) {
  Strings numbers;
  for (size_t i = 0; i < std::min(tensor.values.size(), k_values_shown); ++i)
    numbers.push_back(compose("{:.{}g}", tensor.values[i], is_integer_type(tensor.type) ? 17 : 5));
  if (tensor.values.size() > k_values_shown) numbers.emplace_back("...");
  return compose("{}{} {}", tensor.type, shape_text(tensor.shape), join(numbers, ", "));
}

RandomNumbers::RandomNumbers(std::string_view seed) {
  for (const char c : seed) m_state = m_state * 131 + static_cast<unsigned char>(c);
}

// SplitMix64.
double RandomNumbers::between(double low, double high) {
  uint64_t bits = m_state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return low + (high - low) * std::ldexp(static_cast<double>((bits ^ (bits >> 31)) >> 11), -53);
}

Tensor RandomNumbers::tensor(const std::string& type, const Shape& shape, double low, double high) {
  Tensor made{type, shape, std::vector<double>(element_count(shape))};
  for (double& value : made.values) value = round_to_type(type, between(low, high));
  return made;
}

}  // namespace stackmend::verify
