#include "ops/common/check_options.h"

#include "base/error.h"
#include "base/format.h"
#include "base/identifier.h"
#include "diagnose/gpu/gpu_check.h"
#include "ops/common/diagnosis.h"

namespace stackmend {

Strings imports_of(const Arguments& arguments) {
  Strings modules;
  for (const std::string& value : arguments.values("--import")) {
    for (const std::string_view name : split(value, ',')) {
      if (!is_module_name(name))
        throw InputError(
            compose("--import takes a module's name, as in `--import torch.nn`, and `{}` is none", name));
      modules.emplace_back(name);
    }
  }
  return modules;
}

void require_python_for(const Strings& imports, const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    if (!imports.empty() && target.kind != Target::Kind::python)
      throw InputError(compose("--import needs a Python environment, and {} is none", target.path));
  }
}

CheckOptions check_options_for(const Machine& machine, const std::vector<Target>& targets, Strings imports,
                               const Arguments& arguments) {
  require_python_for(imports, targets);
  return {std::move(imports), std::async([&] { return gather_gpu_facts(machine, targets, arguments); })};
}

std::future<void> read_tables_ahead() {
  return std::async([] { prepare_gpu_check(knowledge()); });
}

}  // namespace stackmend
