#pragma once

#include "knowledge/accelerator_rows.h"
#include "model/gpu.h"

namespace stackmend {

// Null for a GPU that is in no Jetson.
const JetsonChipRow* jetson_chip_of(const Knowledge& tables, const NvidiaGpu& gpu);

// Null unless it is a Jetson whose version of L4T is known, and is in the tables.
const JetPackRow* jetpack_of(const Knowledge& tables, const GpuMachine& gpu);

// For a Jetson of which only the GPU is known: the JetPack with this Python, or else the usual one.
const JetPackRow* likely_jetpack(const Knowledge& tables, const NvidiaGpu& gpu,
                                 const std::optional<Version>& python);

// Whether this toolkit's cubins for a server's GPU run on the GPU, as far as their capabilities allow.
bool runs_server_cubins(const Knowledge& tables, const NvidiaGpu& gpu, const std::optional<Version>& cuda);
GpuFit fit_without_server_cubins(std::vector<GpuTarget> targets, ComputeCapability gpu);

}  // namespace stackmend
