#include <cstdint>

#include "formats/fat_binary.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  stackmend::FatBinaryWalk walk;
  while (walk.state == stackmend::FatBinaryWalk::State::unfinished) {
    walk.advance(std::string_view(reinterpret_cast<const char*>(data), size), 1);
  }
  stackmend::list_targets(walk.targets);
  return 0;
}
