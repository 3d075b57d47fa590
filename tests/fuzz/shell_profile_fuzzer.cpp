#include "formats/shell_profile.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  stackmend::parse_shell_profile({data, size});
  return 0;
}
