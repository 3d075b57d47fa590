#pragma once

#include "formats/macho/macho.h"

namespace stackmend {

// The CPU, as Linux spells it, of the process that a file runs in on a Mac with `mac_cpu`: x86_64 for an
// Intel program under Rosetta. Where the Mac's CPU is not known it is empty, and the file's newest one
// counts.
std::string running_cpu(const MachOFile& file, const std::string& mac_cpu);

}  // namespace stackmend
