#include "ops/run/run_progress.h"

#include "base/format.h"
#include "host/watched_command.h"

namespace stackmend {
namespace {

using TracebackKind = TracebackFault::Kind;

// Null if there is none.
const LogFinding* fatal_error_in(const ObservedRun& run) {
  const auto found = std::ranges::find_if(run.diagnosis.findings, [](const LogFinding& each) {
    return each.finding.severity == Severity::error && !each.finding.is_swallowed;
  });
  return found != run.diagnosis.findings.end() ? &*found : nullptr;
}

// Paths, addresses, versions and suggestions differ between two runs that meet one fault.
std::string steady_words_of(std::string_view message) {
  std::string text;
  for (const std::string_view word : split_words(before(message, ". Did you mean"))) {
    const bool is_number = word.find_first_of("0123456789") == word.find_first_not_of("(<=>\"");
    if (!is_number && !contains(word, "/") && !contains(word, "\\")) text.append(word) += ' ';
  }
  return text;
}

// A crash has no traceback, but the probe knows whose import or library it was.
TracebackFault stand_in_for_traceback(const LogFinding& error, const PythonEnvironment& environment) {
  TracebackFault fault{.is_in_import = !error.entry.empty()};
  for (const Package& package : environment.packages) {
    const bool is_named = includes(package.top_level, before(error.entry, ".")) ||
                          includes(package.top_level, before(error.finding.subject, "."));
    if (is_named && package.kind == Package::Kind::python && !package.superseded)
      fault.packages.push_back(package.key);
  }
  return fault;
}

}  // namespace

bool may_be_about_versions(Code code) {
  return is_one_of(code,
                   {Code::api_drift, Code::module_not_found, Code::numpy_abi, Code::requirement_conflict,
                    Code::symbol_not_found, Code::python_abi, Code::crash, Code::import_failed,
                    Code::duplicate_runtime, Code::cxx_abi_mismatch, Code::known_bad_release});
}

RunMark mark_of(const ObservedRun& run) {
  RunMark mark{.has_traceback = run.traceback.has_value(), .is_crash = is_crash(run.end)};
  if (!run.traceback) {
    const LogFinding* error = fatal_error_in(run);
    mark.failure = compose("{} {}", run.end.describe(), error != nullptr ? error->finding.subject : "");
    return mark;
  }
  const TracebackFault& traceback = *run.traceback;
  mark.failure = compose("{} {}", steady_words_of(traceback.exception),
                         traceback.packages.empty() ? "" : traceback.packages.front());
  for (const TracebackFrame& frame : traceback.own_frames) mark.own_lines.push_back(frame.line);
  // A version that lacks the module altogether has got no further than one in which its import fails.
  mark.is_in_import = traceback.is_in_import || traceback.lacks_module;
  return mark;
}

Advance advance_between(const RunMark& earlier, const RunMark& later) {
  if (later.is_crash) return Advance::level;
  if (!earlier.has_traceback || !later.has_traceback)
    return earlier.has_traceback || earlier.is_crash ? Advance::further : Advance::level;
  if (later.own_lines != earlier.own_lines)
    return later.own_lines > earlier.own_lines ? Advance::further : Advance::back;
  return earlier.is_in_import && !later.is_in_import ? Advance::further : Advance::level;
}

const PythonEnvironment* other_python_in(const ObservedRun& run, const PythonEnvironment& environment) {
  const bool is_other = run.target && run.target->python &&
                        run.target->python->interpreter.identity() != environment.interpreter.identity();
  return is_other ? &*run.target->python : nullptr;
}

std::optional<RunFault> fault_of_packages_in(const ObservedRun& run, const PythonEnvironment& environment) {
  if (!run.target || other_python_in(run, environment) != nullptr) return std::nullopt;
  const LogFinding* error = fatal_error_in(run);
  RunFault fault{.entry = run.diagnosis.entry};
  const auto checked = std::ranges::find_if(run.diagnosis.findings, [](const LogFinding& each) {
    return each.is_checked && each.finding.severity == Severity::error;
  });
  if (checked != run.diagnosis.findings.end()) {
    fault.finding = checked->finding;
    fault.entry = checked->entry;
  }
  if (run.traceback || error != nullptr)
    fault.traceback = run.traceback ? *run.traceback : stand_in_for_traceback(*error, environment);
  if (error != nullptr && !error->is_checked) fault.needs = error->finding.fault.needs;
  const auto has_code = [&](Code code) {
    return std::ranges::any_of(run.diagnosis.findings, [&](const LogFinding& each) {
      return each.finding.code == code &&
             (code == Code::program_error || each.finding.severity == Severity::error);
    });
  };
  fault.is_numpy_abi = has_code(Code::numpy_abi);
  const bool is_programs =
      fault.traceback.kind == TracebackKind::program ||
      (fault.traceback.kind == TracebackKind::unexplained && has_code(Code::program_error));
  // These make a name go missing from the right version.
  const bool is_explained =
      std::ranges::any_of(std::array{Code::source_tree_shadowing, Code::overlapping_packages,
                                     Code::cpu_only_build, Code::corrupt_file},
                          has_code);
  fault.may_be_versions =
      (fault.traceback.is_certain && !is_explained) ||
      (error != nullptr ? may_be_about_versions(error->finding.code) : run.traceback && !is_programs);
  if (is_programs) fault.traceback.packages.clear();
  return fault.finding || fault.may_be_versions ? std::optional(fault) : std::nullopt;
}

Finding finding_of_failure(const ObservedRun& run) {
  if (const LogFinding* error = fatal_error_in(run)) return error->finding;
  if (run.diagnosis.has_error()) return run.diagnosis.findings.front().finding;
  const bool has_package = run.traceback && !run.traceback->packages.empty();
  const std::string subject = has_package ? run.traceback->packages.back() : "the program";
  return {.code = Code::api_drift,
          .confidence = Confidence::possible,
          .subject = subject,
          .summary = compose("{} fails, perhaps on another version than it was written for: {}", subject,
                             run.describe_failure()),
          .fault = {.source = Fault::Source::log}};
}

bool may_be_programs_own(const ObservedRun& run) {
  if (run.end.kind != ChildEnd::Kind::exited) return false;
  if (run.traceback && (run.traceback->is_certain || run.traceback->is_in_import)) return false;
  const LogFinding* error = fatal_error_in(run);
  if (error == nullptr) return true;
  // A message about a missing name reads the same for a typing error.
  const bool is_only_a_message = error->finding.code == Code::api_drift && !error->is_checked;
  return is_only_a_message ||
         is_one_of(error->finding.code, {Code::network, Code::disk_full, Code::permission_denied});
}

}  // namespace stackmend
