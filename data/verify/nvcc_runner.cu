// The bare toolkit: its runtime's copies, and the matrix product of kernel.cuh.
#include <cuda_runtime.h>

#include <memory>

#include "harness.h"
#include "kernel.cuh"

namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA error: ") + cudaGetErrorString(status));
}

struct Matrix {
  harness::Numbers shape;
  size_t count = 0;
  std::shared_ptr<float> numbers;

  size_t bytes() const { return count * sizeof(float); }
};

Matrix allocate(const harness::Numbers& shape) {
  Matrix matrix;
  matrix.shape = shape;
  matrix.count = 1;
  for (const int64_t size : shape) matrix.count *= size;
  float* numbers = nullptr;
  require(cudaMalloc(&numbers, matrix.bytes()));
  matrix.numbers.reset(numbers, [](float* each) { cudaFree(each); });
  return matrix;
}

struct ToolkitRunner {
  using Value = Matrix;

  static std::string version() {
    return std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10);
  }
  static std::string offers() { return ""; }

  static std::string open(const std::string&) {
    cudaDeviceProp gpu;
    require(cudaGetDeviceProperties(&gpu, 0));
    return gpu.name;
  }

  static Value put(const char* bytes, const std::string& wire, const std::string& type,
                   const harness::Numbers& shape) {
    if (wire != "float64" || type != "float32") throw harness::Lacks(type);
    const Matrix matrix = allocate(shape);
    const double* wide = reinterpret_cast<const double*>(bytes);
    const std::vector<float> numbers(wide, wide + matrix.count);
    require(cudaMemcpy(matrix.numbers.get(), numbers.data(), matrix.bytes(), cudaMemcpyHostToDevice));
    return matrix;
  }

  static harness::Shown get(const Value& matrix) {
    std::vector<float> numbers(matrix.count);
    require(cudaMemcpy(numbers.data(), matrix.numbers.get(), matrix.bytes(), cudaMemcpyDeviceToHost));
    return {"cuda", "float32", matrix.shape, std::vector<double>(numbers.begin(), numbers.end())};
  }

  static Value apply(const std::string& name, const std::vector<Value>& operands, const harness::Numbers&) {
    const Matrix& a = operands.front();
    const Matrix& b = operands.back();
    if (name == "copy") {
      const Matrix copy = allocate(a.shape);
      require(cudaMemcpy(copy.numbers.get(), a.numbers.get(), a.bytes(), cudaMemcpyDeviceToDevice));
      return copy;
    }
    if (name != "matmul") throw harness::Lacks(name);
    const Matrix c = allocate({a.shape[0], b.shape[1]});
    const int height = a.shape[0], depth = a.shape[1], width = b.shape[1], tile = 16;
    product<<<dim3(width / tile + 1, height / tile + 1), dim3(tile, tile)>>>(
        a.numbers.get(), b.numbers.get(), c.numbers.get(), height, depth, width);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    return c;
  }

  // It gets nothing to train.
  static int64_t rows(const Value& matrix) { return matrix.shape[0]; }
  static Value leaf(const Value&) { throw harness::Lacks("gradients"); }
  static void backward(const Value&) { throw harness::Lacks("gradients"); }
  static Value gradient(const Value&) { throw harness::Lacks("gradients"); }
};

}  // namespace

int main(int, char** arguments) { return harness::serve<ToolkitRunner>(arguments); }
