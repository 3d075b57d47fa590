#pragma once

#include "diagnose/cause.h"
#include "diagnose/gpu/gpu_context.h"

namespace stackmend {

namespace python {
class Simulation;
}

// Parses the tables that every check_gpu reads, for a thread that would otherwise be idle.
void prepare_gpu_check(const Knowledge& tables);

// Adds the GPU's causes to those that the loader and the importer found, and settles what those say of the
// driver: a what-if driver is there, and a GPU makes its absence an error.
void check_gpu(const GpuFacts& facts, const Target& target, const python::Simulation& simulation,
               Causes& causes, Report& report);

// The same for a target without Python, with the libraries that loading it met.
void check_gpu(const GpuFacts& facts, const Target& target, const Loader& system,
               std::vector<const LibraryFile*> libraries, Causes& causes, Report& report);

}  // namespace stackmend
