#include "formats/shell_profile.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  stackmend::parse_shell_profile({data, size});
  stackmend::mask_profile_line({data, size}, [](std::string_view name) { return name == "PATH"; });
  return 0;
}
