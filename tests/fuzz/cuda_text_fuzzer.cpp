#include <cstdint>

#include "formats/host_config.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  stackmend::judge_by_host_config(text, {{"__GNUC__", 12}}, {"__GNUC__"});
  stackmend::defined_number(text, "CUDNN_MAJOR");
  return 0;
}
