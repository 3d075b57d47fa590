#include "base/error.h"
#include "knowledge/table.h"

// A project's pyproject.toml and lock files go through toml++ with its assertions off.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    stackmend::parse_table_with_lines({data, size}, "fuzz.toml");
  } catch (const stackmend::InputError&) {
    return 0;
  }
  return 0;
}
