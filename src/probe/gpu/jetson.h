#pragma once

#include "base/file_view.h"
#include "knowledge/knowledge.h"
#include "model/gpu.h"

namespace stackmend {

// Nothing on another kind of machine.
std::optional<Jetson> probe_jetson(const FileView& files);

// The GPU is part of the chip that the device tree names, and is on no bus.
std::optional<NvidiaGpu> probe_jetson_gpu(const FileView& files, const Knowledge& tables);

}  // namespace stackmend
