// The whole of <torch/torch.h> takes several times as long to compile as these few headers.
#if __has_include(<ATen/ops/from_blob.h>)
#include <ATen/Context.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/nll_loss.h>
#else
#include <ATen/ATen.h>
#endif

#include "harness.h"

namespace {

using harness::Numbers;

const std::map<std::string, at::ScalarType> k_types = {
    {"float64", at::kDouble},    {"float32", at::kFloat}, {"float16", at::kHalf},
    {"bfloat16", at::kBFloat16}, {"int64", at::kLong},    {"int32", at::kInt},
    {"int16", at::kShort},       {"int8", at::kChar},     {"uint8", at::kByte}};

class LibtorchRunner {
 public:
  using Value = at::Tensor;

  // stackmend reads it from the library's files.
  static std::string version() { return ""; }
  static std::string offers() { return at::hasCUDA() ? "cuda" : ""; }

  std::string open(const std::string& device) {
    if (device != "cpu" && device != STACKMEND_BUILT_FOR && offers() != device)
      throw harness::Unbuilt(device == "cuda" ? "this build has no CUDA" : "this build has no MPS backend");
    m_device = at::Device(device);
    char byte = 0;
    put(&byte, "uint8", "uint8", {1});
    return "";
  }

  Value put(char* bytes, const std::string& wire, const std::string& type, const Numbers& shape) const {
    return at::from_blob(bytes, shape, at::TensorOptions(k_types.at(wire)))
        .to(k_types.at(type), /*non_blocking=*/false, /*copy=*/true)
        .to(m_device);
  }

  static harness::Shown get(const Value& value) {
    const Value flat = value.detach().cpu().to(at::kDouble).contiguous();
    const double* numbers = flat.data_ptr<double>();
    std::string type = "unknown";
    for (const auto& each : k_types) type = each.second == value.scalar_type() ? each.first : type;
    return {c10::DeviceTypeName(value.device().type(), /*lower_case=*/true), type, value.sizes().vec(),
            std::vector<double>(numbers, numbers + flat.numel())};
  }

  static Value apply(const std::string& name, const std::vector<Value>& operands, const Numbers& n) {
    const Value& x = operands.front();
    const Value& y = operands.back();
    if (name == "copy") return x.clone();
    if (name == "cast") return x.to(y.scalar_type());
    if (name == "reshape") return x.reshape(n);
    if (name == "rows") return x.narrow(0, n[0], n[1]);
    if (name == "transpose") return x.t();
    if (name == "add") return x.add(y);
    if (name == "subtract") return x.sub(y);
    if (name == "multiply") return x.mul(y);
    if (name == "divide") return x.div(y);
    if (name == "exp") return x.exp();
    if (name == "sqrt") return x.sqrt();
    if (name == "tanh") return x.tanh();
    if (name == "relu") return x.relu();
    if (name == "matmul") return x.matmul(y);
    if (name == "sum") return n.empty() ? x.sum() : x.sum(at::IntArrayRef(n));
    if (name == "mean") return n.empty() ? x.mean() : x.mean(at::IntArrayRef(n));
    if (name == "max") return n.empty() ? x.max() : x.amax(n);
    if (name == "min") return n.empty() ? x.min() : x.amin(n);
    if (name == "argmax") return n.empty() ? x.argmax() : x.argmax(n[0]);
    if (name == "argmin") return n.empty() ? x.argmin() : x.argmin(n[0]);
    if (name == "softmax") return x.softmax(n[0]);
    if (name == "cross_entropy") return at::nll_loss(x.log_softmax(1), y.to(at::kLong));
    if (name == "conv2d") return at::conv2d(x, y, Value(), Numbers(2, n[0]), Numbers(2, n[1]));
    if (name == "max_pool") return at::max_pool2d(x, Numbers(2, n[0]));
    if (name == "avg_pool") return at::avg_pool2d(x, Numbers(2, n[0]));
    throw harness::Lacks(name);
  }

  static int64_t rows(const Value& value) { return value.size(0); }
  static Value leaf(const Value& value) { return value.detach().set_requires_grad(true); }
  static void backward(const Value& loss) { loss.backward(); }
  static Value gradient(const Value& leaf) { return leaf.grad(); }

 private:
  at::Device m_device = at::kCPU;
};

}  // namespace

int main(int, char** arguments) { return harness::serve<LibtorchRunner>(arguments); }
