#pragma once

#include "diagnose/gpu/cuda_users.h"
#include "formats/fat_binary.h"

namespace stackmend {

// Reads a file's fat binary until it has met a cubin for each card, or to its end if it has none.
FatBinaryWalk read_gpu_code(const FileView& files, const std::string& path,
                            const std::vector<GpuCard>& cards);

// Whether each card can run the code of each user and of NVIDIA's libraries under it. A user whose CUDA
// only its GPU code tells gets it from there.
void judge_gpu_code(const GpuScene& scene, std::vector<CudaUser>& users, Report& report);

}  // namespace stackmend
