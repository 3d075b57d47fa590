#include <ATen/core/Tensor.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/max_pool2d.h>

#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/custom.h>
#include <caml/fail.h>

namespace {

at::Tensor& tensor_of(value boxed) { return **static_cast<at::Tensor**>(Data_custom_val(boxed)); }

custom_operations tensor_operations = {"tensor", [](value boxed) { delete &tensor_of(boxed); }};

value box(const at::Tensor& tensor) {
  const value boxed = caml_alloc_custom(&tensor_operations, sizeof(at::Tensor*), 0, 1);
  *static_cast<at::Tensor**>(Data_custom_val(boxed)) = new at::Tensor(tensor);
  return boxed;
}

at::Tensor call(const std::string& name, const std::vector<at::Tensor>& tensors, at::IntArrayRef n) {
  const at::Tensor& x = tensors.front();
  const at::Tensor& y = tensors.back();
#define UNARY(method) if (name == #method) return x.method();
#define BINARY(method) if (name == #method) return x.method(y);
  UNARY(clone) UNARY(detach) UNARY(contiguous) UNARY(cuda) UNARY(exp) UNARY(sqrt) UNARY(tanh) UNARY(relu)
  UNARY(sum) UNARY(mean) UNARY(max) UNARY(min) UNARY(grad)
  BINARY(add) BINARY(sub) BINARY(mul) BINARY(div) BINARY(matmul)
  if (name == "backward") return x.backward(), x;
  if (name == "requires_grad") return x.set_requires_grad(n[0]);
  if (name == "to") return x.to(static_cast<at::ScalarType>(n[0]));
  if (name == "reshape") return x.reshape(n);
  if (name == "narrow") return x.narrow(n[0], n[1], n[2]);
  if (name == "transpose") return x.transpose(n[0], n[1]);
  if (name == "softmax") return x.softmax(n[0]);
  if (name == "sum_dim") return x.sum(n.slice(1), n[0]);
  if (name == "mean_dim") return x.mean(n.slice(1), n[0]);
  if (name == "amax") return x.amax(n.slice(1), n[0]);
  if (name == "amin") return x.amin(n.slice(1), n[0]);
  if (name == "cross_entropy") return at::cross_entropy_loss(x, y);
  if (name == "max_pool2d") return at::max_pool2d(x, n);
  if (name == "avg_pool2d") return at::avg_pool2d(x, n);
  if (name == "conv2d")
    return at::conv2d(x, tensors[1], tensors.size() > 2 ? y : at::Tensor(), n.slice(0, 2), n.slice(2));
  const c10::optional<int64_t> dim = n.at(2) ? c10::nullopt : c10::optional<int64_t>(n[1]);
  return name == "argmax" ? x.argmax(dim, n[0]) : x.argmin(dim, n[0]);
}

}  // namespace

extern "C" value binding_call(value name, value tensors, value numbers) {
  static std::string message;
  try {
    std::vector<at::Tensor> operands;
    std::vector<int64_t> integers;
    for (size_t i = 0; i < Wosize_val(tensors); ++i) operands.push_back(tensor_of(Field(tensors, i)));
    for (size_t i = 0; i < Wosize_val(numbers); ++i) integers.push_back(Long_val(Field(numbers, i)));
    return box(call(String_val(name), operands, integers));
  } catch (const std::exception& error) {
    message = error.what();
  }
  caml_failwith(message.c_str());
}

// The type, then the sizes.
extern "C" value binding_describe(value boxed) {
  const at::Tensor tensor = tensor_of(boxed);
  const value numbers = caml_alloc_tuple(1 + tensor.dim());
  Field(numbers, 0) = Val_long(static_cast<int>(tensor.scalar_type()));
  for (int i = 0; i < tensor.dim(); ++i) Field(numbers, 1 + i) = Val_long(tensor.size(i));
  return numbers;
}

extern "C" value binding_of_bigarray(value boxed) {
  const caml_ba_array* array = Caml_ba_array_val(boxed);
  const bool is_bytes = (array->flags & CAML_BA_KIND_MASK) == CAML_BA_UINT8;
  return box(at::from_blob(array->data, {array->dim[0]}, is_bytes ? at::kByte : at::kDouble).clone());
}

extern "C" value binding_to_floats(value boxed) {
  const at::Tensor tensor = tensor_of(boxed);
  const value numbers = caml_alloc_float_array(tensor.numel());
  for (int64_t i = 0; i < tensor.numel(); ++i) Store_double_flat_field(numbers, i, tensor.data_ptr<double>()[i]);
  return numbers;
}
