#include "diagnose/check.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/binary_check.h"
#include "diagnose/path_variables.h"
#include "diagnose/python/python_check.h"

namespace stackmend {

std::string describe_target(const Target& target) {
  if (target.kind == Target::Kind::opam_switch) return target.path + " (opam switch)";
  if (target.kind == Target::Kind::library_directory) return target.path + " (directory of libraries)";
  if (target.kind == Target::Kind::binary) return target.path;
  const PythonEnvironment& environment = *target.python;
  const std::string_view kind = environment.kind == PythonEnvironment::Kind::venv    ? "venv, "
                                : environment.kind == PythonEnvironment::Kind::conda ? "conda, "
                                                                                     : "";
  const Interpreter& python = environment.interpreter;
  const std::string platform =
      python.os == Os::linux ? "" : compose(" for {} {}", label_of(python.os), python.architecture);
  return compose("{} ({}Python {}{}{})", kind.empty() && !python.is_assumed ? python.path : target.path, kind,
                 python.version.text(), replace_all(platform, "aarch64", "arm64"),
                 target.chosen_by.empty() ? "" : ", from " + target.chosen_by);
}

std::string label_among(std::span<const Target> targets, const Target& target) {
  if (targets.size() == 1) return "";
  const auto has_its_name = [&](const Target& each) {
    return file_name(each.path) == file_name(target.path);
  };
  const bool is_telling = std::count_if(targets.begin(), targets.end(), has_its_name) == 1;
  return std::string(is_telling ? file_name(target.path) : target.path);
}

void label_with_target(Finding& finding, const std::vector<Target>& targets, const Target& target) {
  const std::string label = label_among(targets, target);
  if (label.empty() || !finding.fault.target.empty()) return;
  finding.fault.target = label;
  finding.summary.insert(0, label + ": ");
}

Causes find_causes(const Machine& machine, const std::vector<Target>& targets, const CheckOptions& options,
                   Report& report) {
  Causes causes;
  for (const Target& target : targets) {
    report.targets.push_back(describe_target(target));
    for (Cause& cause : target.python ? python::check_python(machine, target, options, report)
                                      : check_binaries(machine, target, options, report)) {
      label_with_target(cause.finding, targets, target);
      causes.push_back(std::move(cause));
    }
    for (const PathEntry& entry :
         target.python&& targets.size() == 1 ? target.python->search_path : std::vector<PathEntry>()) {
      if (entry.origin == PathEntry::Origin::site && report.base_directory.empty())
        report.base_directory = parent_path(entry.directory);
    }
  }
  if (!targets.empty()) report.os = targets.front().os;
  // This machine's variables mean nothing to another system's programs.
  if ((report.os == machine.os || machine.is_foreign) && report.os != Os::windows) {
    for (Cause& cause : check_path_variables(machine, report)) causes.push_back(std::move(cause));
  }
  for (Cause& cause : causes) cause.finding.fault = fault_of(cause);
  return causes;
}

Report check(const Machine& machine, const std::vector<Target>& targets, const CheckOptions& options) {
  Report report{.command = "check"};
  report.findings = ranked_findings(find_causes(machine, targets, options, report));
  return report;
}

}  // namespace stackmend
