#include "model/accelerator.h"

namespace stackmend {
namespace {

struct AcceleratorNames {
  std::string_view key, label, maker;
};

const AcceleratorNames& names_of(Accelerator accelerator) {
  static constexpr AcceleratorNames k_names[] = {
      {"cuda", "CUDA", "NVIDIA"}, {"rocm", "ROCm", "AMD"}, {"xpu", "XPU", "Intel"}, {"mps", "MPS", "Apple"}};
  return k_names[static_cast<size_t>(accelerator)];
}

}  // namespace

std::string_view key_of(Accelerator accelerator) { return names_of(accelerator).key; }
std::string_view label_of(Accelerator accelerator) { return names_of(accelerator).label; }
std::string_view maker_of(Accelerator accelerator) { return names_of(accelerator).maker; }

}  // namespace stackmend
