#pragma once

#include <string_view>

namespace stackmend {

// What a build computes with, besides the CPU.
enum class Accelerator { cuda, rocm, xpu, apple };

// As `verify --device` and JSON spell it: "cuda", "rocm", "xpu", "mps".
std::string_view key_of(Accelerator accelerator);
// "CUDA", "ROCm", "XPU", "MPS"
std::string_view label_of(Accelerator accelerator);
// "NVIDIA", "AMD", "Intel", "Apple"
std::string_view maker_of(Accelerator accelerator);

}  // namespace stackmend
