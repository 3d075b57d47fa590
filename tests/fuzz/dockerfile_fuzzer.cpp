#include <cstdint>

#include "formats/dockerfile.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const auto& instruction : stackmend::parse_dockerfile({reinterpret_cast<const char*>(data), size}))
    stackmend::split_commands(instruction.arguments, {{"A", "a b"}, {"EMPTY", ""}});
  return 0;
}
