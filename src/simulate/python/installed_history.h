#pragma once

#include "history/history.h"
#include "model/api_need.h"
#include "simulate/package_index.h"

namespace stackmend::python {

// What the history says of the releases that one environment has. Threads may share it.
class InstalledHistory {
 public:
  struct Lack {
    std::string name;                  // up to its first missing part
    const Package* package = nullptr;  // null for Python itself
  };

  InstalledHistory(const PackageIndex& packages, const Interpreter& python)
      : m_packages(packages), m_python(python) {}

  // Unknown where the package or its installed release is beyond the history.
  const Definition& look_up(std::string_view dotted_name) const;
  // Set if another release has the name, and the installed one surely has not.
  std::optional<Lack> lack_of(std::string_view dotted_name) const;
  // Whether nothing speaks against code putting the name there at run time.
  bool may_be_made_at_run_time(std::string_view dotted_name) const;
  // What the name is in the last release that has it.
  std::optional<Definition::Kind> last_kind_of(std::string_view dotted_name) const;
  const Package* provider_of(std::string_view dotted_name) const { return release_for(dotted_name).package; }
  // Whether some release takes a call that the installed one does not.
  bool is_given_elsewhere(const ApiNeed& need) const;
  // Whether a well-known package has this top-level module, installed or not.
  static bool knows_module(std::string_view name);
  // Whether the package and all that it requires were released at about one time, or it after them.
  bool is_of_one_time_with_requirements(const Package& package) const;
  // Whether the history has the provider, and does not show it to be of the user's time or earlier.
  static bool may_be_much_later(const Package& provider, const Package& user);

 private:
  struct Release {
    const PackageHistory* history = nullptr;
    const PastRelease* release = nullptr;
    const Package* package = nullptr;
  };

  const Release& release_for(std::string_view dotted_name) const;

  const PackageIndex& m_packages;
  const Interpreter& m_python;
  Memo<Release> m_releases;  // by top-level name
  Memo<Definition> m_definitions;
};

}  // namespace stackmend::python
