#include "diagnose/system_advice.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend {

const SystemAdvice& advice_for(Os os) {
  return os == Os::windows ? windows_advice() : os == Os::macos ? macos_advice() : linux_advice();
}

Remedy take_off_variable(const Machine& machine, const std::string& variable, char separator,
                         const std::string& folder) {
  const std::string value = machine.variable(variable);
  Strings kept;
  for (const std::string_view entry : split(value, separator)) {
    if (normal_path(join_path(machine.working_folder, entry)) != folder) kept.emplace_back(entry);
  }
  return {compose("take {} off {}", folder, variable),
          true,
          {SetVariable{variable, kept.empty() ? std::nullopt : std::optional(join(kept, {&separator, 1}))}}};
}

}  // namespace stackmend
