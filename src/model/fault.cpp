#include "model/fault.h"

namespace stackmend {

void Fault::absorb(const Fault& symptom) {
  // One library can fail a thousand modules.
  constexpr size_t k_most_names = 64;
  const auto add_all = [](Strings& names, const Strings& more) {
    for (const std::string& name : more) {
      if (names.size() < k_most_names) add_once(names, name);
    }
  };
  add_all(missing, symptom.missing);
  add_all(failing_imports, symptom.failing_imports);
  add_all(modules, symptom.modules);
  add_all(related, symptom.related);
  for (const ApiNeed& need : symptom.needs) {
    if (needs.size() < k_most_names) add_once(needs, need);
  }
}

bool Fault::involves(std::string_view module) const {
  const auto is_in_it = [top = before(module, ".")](const std::string& each) {
    return before(each, ".") == top;
  };
  return std::ranges::any_of(modules, is_in_it) || std::ranges::any_of(failing_imports, is_in_it);
}

}  // namespace stackmend
