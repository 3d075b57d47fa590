#include <cstdlib>

#include "base/error.h"
#include "repair/conda_answers.h"
#include "repair/journal.h"
#include "repair/opam_tool.h"
#include "repair/package_footprint.h"
#include "repair/tool_run.h"

using namespace stackmend;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const std::optional<FileRows> rows = parse_file_rows(text)) {
    const std::string written = format_file_rows(*rows);
    const std::optional<FileRows> again = parse_file_rows(written);
    if (!again || format_file_rows(*again) != written) std::abort();
  }
  try {
    parse_repair_record(text);
  } catch (const InputError&) {
  }
  parse_conda_origin(text);
  parse_conda_search(text, "numpy");
  parse_conda_solution(text);
  parse_conda_caches(text);
  parse_conda_paths(text);
  files_in_record("lib/site-packages/a-1.dist-info/RECORD", text);
  paths_in_opam_changes(text);
  without_secrets(text);
  return 0;
}
