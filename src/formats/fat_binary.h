#pragma once

#include "base/byte_source.h"
#include "base/gpu_target.h"
#include "base/version.h"

// The GPU code in a binary's `.nv_fatbin` section. NVIDIA does not publish the layout; this one agrees
// with cuobjdump on files from CUDA 11 to 13. Numbers are little-endian.
//
//   container  0 magic 0xba55ed50   4 u16 version   6 u16 header size   8 u64 size of its entries
//   entry      0 u16 kind (1 PTX, 2 cubin)   4 u32 header size   8 u64 payload size
//              24 u16 minor and 26 u16 major of the PTX ISA   28 u32 capability, as 86   40 u64 flags
//
// The section is a run of containers, one for each source file, with an entry for each target.
namespace stackmend {

// Of an ELF or PE file; empty if it has none.
std::string_view fat_binary_section(std::string_view file);

// Where that section lies in a file that is read in parts.
struct FatBinaryPlace {
  const ByteSource& file;
  uint64_t start = 0;
  uint64_t size = 0;

  // Cut off at the end of the section.
  MappedFile read(uint64_t offset, uint64_t length) const;
};

// A walk that can stop and go on, because the first few headers settle most questions.
struct FatBinaryWalk {
  enum class State { unfinished, finished, damaged };

  State state = State::unfinished;
  std::vector<GpuTarget> targets;  // each once
  std::optional<Version> newest_ptx;
  // The toolkit that compiled the first cubin, which says so unless it is compressed with LZ4.
  std::optional<Version> toolkit;
  uint64_t offset = 0;
  uint64_t container_end = 0;

  // Reads headers until the section ends, or it has read `most` and stands between two containers.
  void advance(const FatBinaryPlace& section, size_t most);
  void advance(std::string_view section, size_t most);
};

}  // namespace stackmend
