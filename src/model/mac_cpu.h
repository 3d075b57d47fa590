#pragma once

#include "model/machine.h"

namespace stackmend {

// The CPU of the examined Mac. Empty where only its files are here, and --arch is not given.
inline std::string mac_cpu_of(const Machine& machine) {
  const bool is_this_mac = machine.os == Os::macos && !machine.is_foreign;
  return machine.given.architecture.empty() && is_this_mac ? machine.architecture
                                                           : machine.given.architecture;
}

}  // namespace stackmend
