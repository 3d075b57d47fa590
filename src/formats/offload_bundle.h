#pragma once

#include "base/amd_target.h"

// The device code that HIP's compiler puts into a binary (clang/docs/ClangOffloadBundler.rst). Its section
// `.hip_fatbin` is a run of bundles, one for each source file, with zeros between them. Numbers are
// little-endian.
//
//   plain       0 "__CLANG_OFFLOAD_BUNDLE__"   24 u64 count   32 the entries, each with
//               u64 offset from the bundle's start, u64 size, u64 length of the id, and the id
//   id          "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
//   compressed  0 "CCOB"   4 u16 version   6 u16 method (0 zlib, 1 zstd)   8 the total size, as a u32 in
//   version 2
//               and a u64 in version 3; after 20, 24 or 32 bytes, a stream that unpacks to a plain bundle
//
// A binary whose code was moved into kernel packs names those in MessagePack, in `.rocm_kpack_ref`.
namespace stackmend {

struct AmdDeviceCode {
  std::vector<AmdTarget> targets;  // each once
  bool has_spirv = false;          // the runtime compiles that for any GPU
  bool is_damaged = false;         // there may be more
  // Relative to the binary. "@GFXARCH@" stands for any processor.
  Strings kernel_packs;
};

// Of an ELF or PE file.
AmdDeviceCode read_amd_device_code(std::string_view file);

// Stops once many bundles in a row have brought nothing new: a large library has thousands, all alike.
AmdDeviceCode read_offload_bundles(std::string_view section);
// Nothing if it is damaged.
std::optional<Strings> read_kernel_pack_paths(std::string_view section);

}  // namespace stackmend
