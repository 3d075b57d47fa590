#include "snapshot/recorded_machine.h"

#include "base/path.h"
#include "knowledge/table.h"
#include "probe/target.h"
#include "snapshot/snapshot_facts.h"

namespace stackmend {
namespace {

// No file has this path.
constexpr const char* k_process = "process";
constexpr std::string_view k_variable_prefix = "variable ";

}  // namespace

Target RecordedCheck::probe(const Machine& machine) const {
  return target.empty() ? probe_default_target(machine, own_executable) : probe_target(machine, target);
}

FileAnswers process_answers(const Machine& machine, const RecordedCheck& request) {
  const GivenPlatform& given = machine.given;
  FileAnswers process{k_process,
                      {{"target", request.target},
                       {"executable", request.own_executable},
                       {"imports", join(request.imports, " ")},
                       {"working folder", machine.working_directory},
                       {"architecture", machine.architecture},
                       {"search revision", std::to_string(static_cast<int>(machine.search_revision))},
                       {"CPU level", std::to_string(machine.cpu_level)},
                       {"under --root", machine.is_foreign ? "yes" : "no"},
                       {"system", std::string(key_of(machine.os))},
                       {"--os", given.os ? std::string(key_of(*given.os)) : ""},
                       {"--os-version", given.os_version ? given.os_version->text() : ""},
                       {"--arch", given.architecture},
                       {"--python", given.python ? given.python->text() : ""}}};
  for (const Strings& names :
       {saved_variable_names(), embedded_table("snapshot.toml").list("search_variables")}) {
    for (const std::string& name : names) {
      if (machine.variables.contains(name))
        process.answers[std::string(k_variable_prefix) + name] = machine.variable(name);
    }
  }
  return process;
}

RecordedMachine::RecordedMachine(const Snapshot& snapshot, const std::optional<Version>& os_version)
    : m_files(snapshot.files), m_machine{.files = m_files} {
  const auto process = std::ranges::find(snapshot.files, k_process, &FileAnswers::path);
  std::map<std::string, std::string> said;
  if (process != snapshot.files.end()) said = process->answers;
  for (const auto& [question, answer] : said) {
    if (question.starts_with(k_variable_prefix))
      m_machine.variables[question.substr(k_variable_prefix.size())] = answer;
  }
  m_machine.working_directory = said["working folder"];
  m_machine.architecture = said["architecture"];
  m_machine.cpu_level = static_cast<int>(std::clamp(parse_number(said["CPU level"]).value_or(1), 0LL, 4LL));
  m_machine.search_revision =
      static_cast<SearchRevision>(std::clamp(parse_number(said["search revision"]).value_or(1), 1LL,
                                             static_cast<long long>(SearchRevision::latest)));
  m_machine.is_foreign = said["under --root"] == "yes";
  m_machine.os = parse_os(said["system"]).value_or(Os::linux);
  m_machine.given = {parse_os(said["--os"]), os_version ? os_version : Version::parse(said["--os-version"]),
                     said["--arch"], Version::parse(said["--python"])};
  const std::vector<std::string_view> imports = split_words(said["imports"]);
  m_request = {said["target"], said["executable"], {imports.begin(), imports.end()}};
}

void RecordedMachine::expect_imports(const Target& target, const Strings& imports) const {
  if (!target.python) return;
  // A Python that does not start imports nothing.
  const Interpreter& interpreter = target.python->interpreter;
  if (interpreter.standard_library.empty() && !interpreter.is_assumed) return;
  for (const PathEntry& entry : target.python->search_path) {
    for (const std::string& name : imports) {
      if (m_files.list(entry.directory)) m_files.status(join_path(entry.directory, before(name, ".")));
    }
  }
}

}  // namespace stackmend
