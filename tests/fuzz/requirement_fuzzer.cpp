#include "formats/conda_spec.h"
#include "formats/requirement.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  const std::string_view version = before({data, size}, "\n");
  const std::string_view line = after({data, size}, "\n");
  if (const std::optional<Requirement> requirement = parse_requirement(line))
    meets_specifier(version, requirement->specifier);
  evaluate_marker(line, {{"python_version", "3.11"}, {"extra", ""}});
  meets_conda_bound(version, parse_conda_spec(line).version);
  return 0;
}
