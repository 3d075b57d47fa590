#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

#include "verify/reference.h"

namespace stackmend::verify {
namespace {

using Numbers = std::vector<long long>;
using Line = std::vector<double>;

Tensor zeros(const std::string& type, const Shape& shape) {
  return {type, shape, Line(element_count(shape))};
}

// Where an element of a broadcast result lies in an operand.
size_t source_index(size_t index, const Shape& result, const Shape& operand) {
  size_t source = 0;
  for (size_t back = 1, stride = 1; back <= operand.size(); ++back) {
    const size_t size = result[result.size() - back], own = operand[operand.size() - back];
    source += index % size % own * stride;
    index /= size;
    stride *= own;
  }
  return source;
}

Tensor broadcast(const Tensor& a, const Tensor& b, double (*combine)(double, double)) {
  Shape shape(std::max(a.shape.size(), b.shape.size()), 1);
  for (const Shape* each : {&a.shape, &b.shape}) {
    std::transform(each->rbegin(), each->rend(), shape.rbegin(), shape.rbegin(),
                   [](size_t left, size_t right) { return std::max(left, right); });
  }
  Tensor result = zeros(a.type, shape);
  const bool wraps = is_integer_type(a.type);
  for (size_t i = 0; i < result.values.size(); ++i) {
    const double value =
        combine(a.values[source_index(i, shape, a.shape)], b.values[source_index(i, shape, b.shape)]);
    result.values[i] = wraps ? round_to_type(a.type, value) : value;
  }
  return result;
}

// The lines of a tensor along one dimension; without one, all of it is a single line.
struct Lines {
  Shape rest;
  size_t length = 0;
  size_t stride = 1;

  Lines(const Tensor& x, const Numbers& dimension) : length(x.values.size()) {
    if (dimension.empty()) return;
    const auto rank = static_cast<long long>(x.shape.size());
    const long long axis = (dimension[0] + rank) % rank;
    rest = x.shape;
    length = rest[static_cast<size_t>(axis)];
    stride = element_count(Shape(rest.begin() + axis + 1, rest.end()));
    rest.erase(rest.begin() + axis);
  }
  size_t count() const { return element_count(rest); }
  size_t index(size_t line, size_t i) const { return (line / stride * length + i) * stride + line % stride; }
  Line of(const Tensor& x, size_t line) const {
    Line values(length);
    for (size_t i = 0; i < length; ++i) values[i] = x.values[index(line, i)];
    return values;
  }
};

double total_of(const Line& line) { return std::accumulate(line.begin(), line.end(), 0.0); }
double mean_of(const Line& line) { return total_of(line) / static_cast<double>(line.size()); }
double largest_of(const Line& line) { return *std::max_element(line.begin(), line.end()); }

Tensor softmax(Tensor x, const Numbers& dimension) {
  const Lines lines(x, dimension);
  for (size_t line = 0; line < lines.count(); ++line) {
    Line powers = lines.of(x, line);
    const double largest = largest_of(powers);
    for (double& each : powers) each = std::exp(each - largest);
    const double total = total_of(powers);
    for (size_t i = 0; i < lines.length; ++i) x.values[lines.index(line, i)] = powers[i] / total;
  }
  return x;
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels) {
  const Tensor chances = softmax(logits, {1});
  Line losses;
  for (const double label : labels.values)
    losses.push_back(-std::log(chances.values[losses.size() * logits.shape[1] + static_cast<size_t>(label)]));
  return {logits.type, {}, {mean_of(losses)}};
}

Tensor one_hot(const Tensor& labels, size_t classes) {
  Tensor result = zeros("float32", {labels.values.size(), classes});
  for (size_t i = 0; i < labels.values.size(); ++i)
    result.values[i * classes + static_cast<size_t>(labels.values[i])] = 1;
  return result;
}

Tensor transpose(const Tensor& x) {
  const size_t height = x.shape[0], width = x.shape[1];
  Tensor result = zeros(x.type, {width, height});
  for (size_t i = 0; i < x.values.size(); ++i) result.values[i % width * height + i / width] = x.values[i];
  return result;
}

// Of two matrices, or of two stacks of as many.
Tensor matmul(const Tensor& a, const Tensor& b) {
  const size_t height = a.shape[a.shape.size() - 2], depth = a.shape.back(), width = b.shape.back();
  Shape shape = a.shape;
  shape.back() = width;
  Tensor result = zeros(a.type, shape);
  for (size_t i = 0; i < result.values.size(); ++i) {
    const size_t row = i / width;
    const double* left = &a.values[row * depth];
    const double* right = &b.values[row / height * depth * width + i % width];
    double total = 0;
    for (size_t k = 0; k < depth; ++k) total += left[k] * right[k * width];
    result.values[i] = total;
  }
  return result;
}

// A square of one plane of [images, channels, height, width], in a frame of zeros.
Line window(const Tensor& x, size_t plane, size_t top, size_t left, size_t size, size_t padding) {
  const size_t height = x.shape[2], width = x.shape[3];
  Line values(size * size);
  for (size_t i = 0; i < values.size(); ++i) {
    // Above and to the left of the plane, these wrap around to large numbers.
    const size_t row = top + i / size - padding, column = left + i % size - padding;
    if (row < height && column < width) values[i] = x.values[(plane * height + row) * width + column];
  }
  return values;
}

// The filters are [outputs, channels, size, size], and are not flipped.
Tensor conv2d(const Tensor& x, const Tensor& filters, size_t stride, size_t padding) {
  const size_t outputs = filters.shape[0], channels = filters.shape[1], size = filters.shape[2];
  const size_t height = (x.shape[2] + 2 * padding - size) / stride + 1;
  const size_t width = (x.shape[3] + 2 * padding - size) / stride + 1;
  Tensor result = zeros(x.type, {x.shape[0], outputs, height, width});
  for (size_t i = 0; i < result.values.size(); ++i) {
    const size_t plane = i / width / height;
    for (size_t channel = 0; channel < channels; ++channel) {
      const Line seen = window(x, plane / outputs * channels + channel, i / width % height * stride,
                               i % width * stride, size, padding);
      const double* weights = &filters.values[(plane % outputs * channels + channel) * seen.size()];
      result.values[i] += std::inner_product(seen.begin(), seen.end(), weights, 0.0);
    }
  }
  return result;
}

Tensor pool(const Tensor& x, size_t size, double (*reduce)(const Line&)) {
  const size_t height = x.shape[2] / size, width = x.shape[3] / size;
  Tensor result = zeros(x.type, {x.shape[0], x.shape[1], height, width});
  for (size_t i = 0; i < result.values.size(); ++i)
    result.values[i] =
        reduce(window(x, i / width / height, i / width % height * size, i % width * size, size, 0));
  return result;
}

const std::map<std::string, double (*)(double)> k_functions = {
    {"copy", [](double x) { return x; }},
    {"exp", [](double x) { return std::exp(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"relu", [](double x) { return std::max(x, 0.0); }},
    {"sign", [](double x) { return x == 0 ? 0 : std::copysign(1.0, x); }}};

const std::map<std::string, double (*)(double, double)> k_arithmetic = {
    {"add", [](double a, double b) { return a + b; }},
    {"subtract", [](double a, double b) { return a - b; }},
    {"multiply", [](double a, double b) { return a * b; }},
    {"divide", [](double a, double b) { return a / b; }}};

const std::map<std::string, double (*)(const Line&)> k_reductions = {
    {"sum", total_of},
    {"mean", mean_of},
    {"max", largest_of},
    {"min", [](const Line& x) { return *std::min_element(x.begin(), x.end()); }},
    {"argmax",
     [](const Line& x) { return static_cast<double>(std::max_element(x.begin(), x.end()) - x.begin()); }},
    {"argmin",
     [](const Line& x) { return static_cast<double>(std::min_element(x.begin(), x.end()) - x.begin()); }}};

}  // namespace

Tensor apply_operation(const std::string& operation, const std::vector<const Tensor*>& operands,
                       const Numbers& numbers) {
  const Tensor& x = *operands.front();
  const Tensor& y = *operands.back();
  const Shape sizes(numbers.begin(), numbers.end());
  if (k_arithmetic.contains(operation)) return broadcast(x, y, k_arithmetic.at(operation));
  if (k_functions.contains(operation)) {
    Tensor result = x;
    std::transform(x.values.begin(), x.values.end(), result.values.begin(), k_functions.at(operation));
    return result;
  }
  if (k_reductions.contains(operation)) {
    const Lines lines(x, numbers);
    Tensor result{operation.starts_with("arg") ? "int64" : x.type, lines.rest};
    for (size_t line = 0; line < lines.count(); ++line)
      result.values.push_back(k_reductions.at(operation)(lines.of(x, line)));
    return result;
  }
  if (operation == "cast") {
    Tensor result{y.type, x.shape};
    for (const double value : x.values) result.values.push_back(round_to_type(y.type, value));
    return result;
  }
  if (operation == "rows") {
    Tensor result{x.type, x.shape};
    const size_t row = x.values.size() / x.shape[0];
    result.shape[0] = sizes[1];
    result.values.assign(x.values.data() + sizes[0] * row, x.values.data() + (sizes[0] + sizes[1]) * row);
    return result;
  }
  if (operation == "reshape") return {x.type, sizes, x.values};
  if (operation == "transpose") return transpose(x);
  if (operation == "matmul") return matmul(x, y);
  if (operation == "softmax") return softmax(x, numbers);
  if (operation == "cross_entropy") return cross_entropy(x, y);
  if (operation == "one_hot") return one_hot(x, sizes[0]);
  if (operation == "conv2d") return conv2d(x, y, sizes[0], sizes[1]);
  if (operation == "max_pool") return pool(x, sizes[0], largest_of);
  if (operation == "avg_pool") return pool(x, sizes[0], mean_of);
  throw std::logic_error("the reference has no " + operation);
}

}  // namespace stackmend::verify
