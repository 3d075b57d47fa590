#include "adjust/failure_context.h"

#include "base/path.h"

namespace stackmend::adjust {

std::vector<Clue> clues_of(const LogFinding& fault) {
  return fault.clues.empty() ? std::vector<Clue>{{fault.finding.code, fault.finding.subject}} : fault.clues;
}

FailureContext::FailureContext(const FailedRun& run, const LogFinding& error, Survey& directories,
                               const std::set<std::string>& excluded)
    : FailedRun(run),
      fault(error),
      clues(clues_of(error)),
      files(run.machine.files),
      survey(directories),
      tools(run.invocation.arguments),
      command_machine(machine_of(run)),
      m_excluded(excluded) {}

bool FailureContext::offer(Adjustment adjustment) {
  if (adjustment.result == invocation || m_excluded.contains(adjustment.goal) ||
      m_excluded.contains(adjustment.summary()))
    return false;
  adjustment.fault = clue();
  m_chosen = std::move(adjustment);
  return true;
}

bool FailureContext::says(const Strings& phrases) const {
  return std::any_of(clues.begin(), clues.end(), [&](const Clue& each) {
    return std::any_of(phrases.begin(), phrases.end(), [&](const std::string& phrase) {
      return matches_glob("*" + phrase + "*", each.line);
    });
  });
}

std::string FailureContext::cmake_directory() const {
  if (!tools.uses("cmake") && !tools.uses("make") && !tools.uses("ninja")) return "";
  Strings words = tools.words();
  words.emplace_back(".");
  for (const std::string& word : words) {
    const bool is_joined = word.size() > 2 && (word.starts_with("-B") || word.starts_with("-C"));
    std::string directory = normal_path(join_path(invocation.directory, word.substr(is_joined ? 2 : 0)));
    if (files.is_file(join_path(directory, "CMakeCache.txt"))) return directory;
  }
  return "";
}

std::string FailureContext::makefile_text() const {
  if (tools.direct() != "make") return "";
  std::string directory = invocation.directory;
  Strings names = {"GNUmakefile", "makefile", "Makefile"};
  const Strings& words = invocation.arguments;
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "-C") directory = join_path(directory, words[i]);
    if (words[i - 1] == "-f") names = {words[i]};
  }
  for (const std::string& name : names) {
    if (std::optional<std::string> text = files.read_text(join_path(directory, name))) return *text;
  }
  return "";
}

}  // namespace stackmend::adjust
