#include <cstdint>
#include <cstdlib>

#include "formats/archive_index.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const std::string_view symbol : stackmend::archive_symbols(bytes)) {
    if (symbol.find('\0') != std::string_view::npos) std::abort();
  }
  return 0;
}
