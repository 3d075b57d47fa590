#include "adjust/adjustment.h"

#include <array>

#include "adjust/scene.h"

namespace stackmend::adjust {
namespace {

using Proposer = bool (*)(Scene&);

// What `check` worked out from the environment's files: a folder to add, or one to leave out.
bool take_checked_variables(Scene& scene) {
  if (!scene.fault.is_checked) return false;
  for (const Remedy& remedy : scene.fault.finding.remedies) {
    Invocation changed = scene.invocation;
    size_t count = 0;
    for (const Action& action : remedy.actions) {
      const auto* change = std::get_if<SetVariable>(&action);
      if (change == nullptr) continue;
      ++count;
      changed.variables.erase(change->name);
      if (change->value) changed.variables[change->name] = *change->value;
    }
    if (count > 0 && count == remedy.actions.size() && scene.offer({remedy.summary, "", changed}))
      return true;
  }
  return false;
}

// The others speak to gcc and clang, or write shell scripts.
constexpr std::array k_proposers_for_windows = {take_checked_variables, pin_build_tool, lower_jobs,
                                                switch_isolation, leave_source_folder};

std::vector<Proposer> proposers_for(const std::string& code) {
  static const std::map<std::string, std::vector<Proposer>> by_code = {
      {"header-not-found", {name_read_root, find_header, find_package, name_any_root}},
      {"link-library-missing",
       {name_read_root, find_link_library, link_defining_libraries, find_package, name_any_root}},
      {"library-not-found", {name_read_root, find_loaded_library, move_temporary_folder}},
      {"cxx-abi-mismatch", {link_defining_libraries, switch_string_abi}},
      {"tool-missing", {find_tool, switch_isolation}},
      {"warning-as-error", {relax_diagnostics}},
      {"cxx-standard", {set_standard}},
      {"toolkit-not-found", {name_read_root, find_header, name_any_root}},
      {"toolkit-mismatch", {choose_toolkit}},
      {"host-compiler-unsupported", {choose_host_compiler}},
      {"gpu-arch-unsupported", {set_architectures}},
      {"build-out-of-memory", {lower_jobs}},
      {"disk-full", {move_temporary_folder}},
      {"permission-denied", {move_temporary_folder}},
      {"blocked-by-os", {move_temporary_folder}},
      {"build-isolation", {switch_isolation}},
      {"module-not-found", {switch_isolation}},
      {"source-tree-shadowing", {leave_source_folder}},
  };
  std::vector<Proposer> proposers = {take_checked_variables, pin_build_tool, apply_known_setting};
  if (const auto found = by_code.find(code); found != by_code.end())
    proposers.insert(proposers.end(), found->second.begin(), found->second.end());
  return proposers;
}

}  // namespace

std::optional<Adjustment> propose(const FailedRun& run, const std::set<std::string>& excluded) {
  Survey survey(run.machine.files, run.invocation,
                run.python != nullptr ? run.python->interpreter.prefix : "");
  for (const LogFinding& fault : run.diagnosis.findings) {
    if (fault.finding.severity != Severity::error) break;
    Scene scene(run, fault, survey, excluded);
    for (const Proposer proposer : proposers_for(fault.finding.code)) {
      if (run.machine.os == Os::windows && !includes(k_proposers_for_windows, proposer)) continue;
      if (proposer(scene)) return scene.chosen();
    }
  }
  return std::nullopt;
}

bool still_shows(const LogDiagnosis& diagnosis, const Clue& fault) {
  return std::any_of(diagnosis.findings.begin(), diagnosis.findings.end(), [&](const LogFinding& each) {
    const std::vector<Clue> clues = clues_of(each);
    return each.finding.severity == Severity::error &&
           std::any_of(clues.begin(), clues.end(), [&](const Clue& clue) {
             return clue.code == fault.code && clue.subject == fault.subject;
           });
  });
}

bool may_follow_from_a_remedy(const LogDiagnosis& diagnosis) {
  return !diagnosis.has_error() || is_one_of(diagnosis.findings[0].finding.code,
                                             {"source-mismatch", "wrong-architecture", "symbol-version",
                                              "symbol-not-found", "toolkit-mismatch", "cudnn-mismatch",
                                              "bad-option", "module-not-found", "link-library-missing"});
}

}  // namespace stackmend::adjust
