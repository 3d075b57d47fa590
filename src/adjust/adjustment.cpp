#include "adjust/adjustment.h"

#include <array>

#include "adjust/failure_context.h"

namespace stackmend::adjust {
namespace {

using Proposer = bool (*)(FailureContext&);

// What `check` worked out from the environment's files: a directory to add, or one to leave out.
bool take_checked_variables(FailureContext& failure) {
  if (!failure.fault.is_checked) return false;
  for (const Remedy& remedy : failure.fault.finding.remedies) {
    Invocation changed = failure.invocation;
    size_t count = 0;
    for (const Action& action : remedy.actions) {
      const auto* change = std::get_if<SetVariable>(&action);
      if (change == nullptr) continue;
      ++count;
      changed.variables.erase(change->name);
      if (change->value) changed.variables[change->name] = *change->value;
    }
    if (count > 0 && count == remedy.actions.size() && failure.offer({remedy.summary, "", changed}))
      return true;
  }
  return false;
}

// The others speak to gcc and clang, or write shell scripts.
constexpr std::array k_proposers_for_windows = {take_checked_variables, pin_build_tool, lower_jobs,
                                                switch_isolation, leave_source_directory};

std::vector<Proposer> proposers_for(Code code) {
  static const std::map<Code, std::vector<Proposer>> by_code = {
      {Code::header_not_found, {name_read_root, find_header, find_package, name_any_root}},
      {Code::link_library_missing,
       {name_read_root, find_link_library, link_defining_libraries, find_package, name_any_root}},
      {Code::library_not_found, {name_read_root, find_loaded_library, move_temporary_directory}},
      {Code::cxx_abi_mismatch, {link_defining_libraries, switch_string_abi}},
      {Code::tool_missing, {find_tool, switch_isolation}},
      {Code::warning_as_error, {relax_diagnostics}},
      {Code::cxx_standard, {set_standard}},
      {Code::toolkit_not_found, {name_read_root, find_header, name_any_root}},
      {Code::toolkit_mismatch, {choose_toolkit}},
      {Code::host_compiler_unsupported, {choose_host_compiler}},
      {Code::gpu_arch_unsupported, {set_architectures}},
      {Code::build_out_of_memory, {lower_jobs}},
      {Code::disk_full, {move_temporary_directory}},
      {Code::permission_denied, {move_temporary_directory}},
      {Code::blocked_by_os, {move_temporary_directory}},
      {Code::build_isolation, {switch_isolation}},
      {Code::module_not_found, {switch_isolation}},
      {Code::source_tree_shadowing, {leave_source_directory}},
  };
  std::vector<Proposer> proposers = {take_checked_variables, pin_build_tool, apply_known_setting};
  if (const auto found = by_code.find(code); found != by_code.end())
    proposers.insert(proposers.end(), found->second.begin(), found->second.end());
  return proposers;
}

}  // namespace

Machine machine_of(const FailedRun& run) {
  Machine machine = run.machine;
  machine.variables = run.invocation.variables;
  machine.working_directory = run.invocation.directory;
  return machine;
}

std::optional<Adjustment> propose(const FailedRun& run, const std::set<std::string>& excluded) {
  Survey survey =
      Survey::for_build(machine_of(run), run.python != nullptr ? run.python->interpreter.prefix : "");
  for (const LogFinding& fault : run.diagnosis.findings) {
    if (fault.finding.severity != Severity::error) break;
    FailureContext failure(run, fault, survey, excluded);
    for (const Proposer proposer : proposers_for(fault.finding.code)) {
      if (run.machine.os == Os::windows && !includes(k_proposers_for_windows, proposer)) continue;
      if (proposer(failure)) return failure.chosen();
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
  return !diagnosis.has_error() ||
         is_one_of(diagnosis.findings[0].finding.code,
                   {Code::source_mismatch, Code::wrong_architecture, Code::symbol_version,
                    Code::symbol_not_found, Code::toolkit_mismatch, Code::cudnn_mismatch, Code::bad_option,
                    Code::module_not_found, Code::link_library_missing});
}

}  // namespace stackmend::adjust
