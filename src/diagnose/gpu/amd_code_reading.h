#pragma once

#include "formats/offload_bundle.h"
#include "model/machine.h"

namespace stackmend {

// With the targets of those of its kernel packs that are installed.
AmdDeviceCode read_amd_code(const FileView& files, const std::string& path);

// rocBLAS keeps its matrix kernels in a file for each target, and aborts the process if it lacks the GPU's.
struct TensileFiles {
  std::string directory;
  std::vector<AmdTarget> targets;  // empty if no such file was found
};

TensileFiles find_tensile_files(const Machine& machine, const std::string& rocblas);

}  // namespace stackmend
