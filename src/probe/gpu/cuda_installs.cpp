#include "probe/gpu/cuda_installs.h"

#include "locate/cuda.h"
#include "probe/gpu/nvcc_host.h"

namespace stackmend {

CudaInstalls find_cuda_installs(const Machine& machine, const PythonEnvironment* environment) {
  CudaInstalls installs = locate_cuda(machine, environment);
  if (const CudaToolkit* toolkit = installs.compiler()) {
    installs.host = find_nvcc_host(machine, *toolkit);
    installs.other_hosts = find_versioned_hosts(machine);
  }
  return installs;
}

}  // namespace stackmend
