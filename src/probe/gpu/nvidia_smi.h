#pragma once

#include "model/gpu.h"
#include "model/machine.h"

namespace stackmend {

struct SmiAnswer {
  enum class Kind {
    not_installed,
    answered,
    complained,  // it ran, and said why it cannot reach the driver
    unusable,    // it hung, crashed or wrote something else
  };

  Kind kind = Kind::not_installed;
  std::vector<NvidiaGpu> nvidia;
  std::optional<Version> driver;
  std::string problem;
};

// Asks in a child process, under a time limit: the driver may hang whoever loads it.
SmiAnswer ask_nvidia_smi(const Machine& machine, size_t expected_gpus);

// Lines of name, driver, PCI address, UUID and, from driver 510 on, compute capability.
SmiAnswer parse_smi_output(std::string_view output);

}  // namespace stackmend
