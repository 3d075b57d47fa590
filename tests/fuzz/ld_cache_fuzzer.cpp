#include "formats/ld_cache.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  stackmend::parse_ld_cache({data, size});
  return 0;
}
