#include "base/error.h"
#include "formats/idx.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    stackmend::parse_idx({data, size}, "file");
  } catch (const stackmend::InputError&) {
    return 0;
  }
  return 0;
}
