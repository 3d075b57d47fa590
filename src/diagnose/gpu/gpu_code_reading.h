#pragma once

#include "base/file_view.h"
#include "formats/fat_binary.h"
#include "model/gpu.h"

namespace stackmend {

bool has_gpu_code(const FileView& files, const std::string& path);

// Reads on only until there is a cubin for each GPU.
FatBinaryWalk read_gpu_code(const FileView& files, const std::string& path,
                            const std::vector<NvidiaGpu>& gpus);

}  // namespace stackmend
