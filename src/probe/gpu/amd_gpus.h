#pragma once

#include "knowledge/knowledge.h"
#include "model/machine.h"
#include "probe/gpu/pci_bus.h"

namespace stackmend {

// From the topology of the kernel's compute driver (KFD), or without that from the bus.
AmdGpus probe_amd_gpus(const Machine& machine, const Knowledge& tables, const std::vector<PciGpu>& bus);

// HSA_OVERRIDE_GFX_VERSION and its forms for one node, which hold for given GPUs too.
std::map<std::string, std::string> amd_overrides(const Machine& machine);

}  // namespace stackmend
