#include "formats/conda_spec.h"
#include "formats/lock_file.h"
#include "formats/requirements_file.h"
#include "formats/timestamp.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  const std::string_view version = before({data, size}, "\n");
  const std::string_view line = after({data, size}, "\n");
  if (const std::optional<Requirement> requirement = parse_requirement(line))
    meets_specifier(version, requirement->specifier);
  evaluate_marker(line, {{"python_version", "3.11"}, {"extra", ""}});
  meets_conda_bound(version, parse_conda_spec(line).version);
  specifiers_overlap(version, line);
  parse_requirements_file({data, size}, {{"TOKEN", "a b"}});
  parse_pipfile_lock({data, size});
  parse_conda_lock({data, size});
  parse_timestamp(version);
  parse_duration(version);
  return 0;
}
