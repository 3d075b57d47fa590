#include <cstdint>

#include "formats/offload_bundle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // With a magic number before it, any input gets into the grammar.
  for (const std::string start : {"", "__CLANG_OFFLOAD_BUNDLE__", "CCOB"})
    stackmend::list_processors(stackmend::read_offload_bundles(start + std::string(bytes)).targets);
  stackmend::read_kernel_pack_paths(bytes);
  stackmend::read_amd_device_code(bytes);
  return 0;
}
