#include "model/repair_plan.h"

#include "base/format.h"

namespace stackmend {
namespace {

std::string exact_requirement(const PackageChange& change) {
  const ReleaseFile& file = change.file;
  if (change.installer.kind == Installer::Kind::opam) return change.name;
  return file.build.empty() ? change.name + "==" + file.version
                            : compose("{}={}={}", change.name, file.version, file.build);
}

// One command serves all the packages that are treated alike.
template <typename Step, typename Matches>
Step& step_like(std::vector<Action>& actions, Step blank, const Matches& matches) {
  for (Action& action : actions) {
    Step* step = std::get_if<Step>(&action);
    if (step != nullptr && step->installer == blank.installer && matches(*step)) return *step;
  }
  return std::get<Step>(actions.emplace_back(std::move(blank)));
}

}  // namespace

std::string PackageChange::summary() const {
  if (kind == Kind::remove) return compose("remove {} {}", name, old_version);
  if (kind == Kind::reinstall) return compose("reinstall {} {}", name, file.version);
  return compose("install {} {}{}", name, file.version,
                 kind == Kind::replace ? " in place of " + old_version : "");
}

std::vector<Action> RepairPlan::actions() const {
  std::vector<Action> steps;
  for (const PackageChange& change : changes) {
    if (change.kind == PackageChange::Kind::remove) {
      step_like(steps, RemovePackages{change.installer}, [](const RemovePackages&) {
        return true;
      }).names.push_back(change.name);
      continue;
    }
    const bool reinstall = change.kind == PackageChange::Kind::reinstall;
    InstallPackages& install =
        step_like(steps, InstallPackages{change.installer, {}, reinstall, change.options},
                  [&](const InstallPackages& step) {
                    return step.reinstall == reinstall && step.options == change.options;
                  });
    // pip wants a hash for a name beside a file that has them.
    if (!includes(change.options, "--requirement")) install.requirements.push_back(exact_requirement(change));
  }
  steps.insert(steps.end(), variables.begin(), variables.end());
  return steps;
}

std::string size_in_words(uint64_t bytes) {
  if (bytes < 1000) return count_of(bytes, "byte");
  double size = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; size >= 1000 && unit < 2; ++unit) size /= 1000;
  return compose("{:.1f} {}B", size, "kMG"[unit]);
}

std::string describe_variable(const SetVariable& change) {
  return change.value ? compose("set {} to {}", change.name, *change.value) : "unset " + change.name;
}

}  // namespace stackmend
