#include "formats/package_metadata.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  const std::string_view text(data, size);
  parse_core_metadata(text);
  parse_requires_txt(text);
  for_each_record_row(text, record_line);
  parse_key_values(text);
  parse_conda_record(text);
  parse_editable_project(text);
  parse_kernel_interpreter(text);
  return 0;
}
