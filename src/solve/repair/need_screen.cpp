#include "solve/repair/need_screen.h"

#include "base/path.h"
#include "diagnose/python/context.h"
#include "formats/cxx_symbol.h"

namespace stackmend::solve {
namespace {

using python::World;

// With its indentation and line ends, so that it differs once it is put under a `try` or an `if`.
std::string statement_at(const std::string& source, size_t line) {
  const std::vector<std::string_view> lines = split_lines(source);
  std::string statement = "\n";
  for (size_t i = line - 1; i < lines.size(); ++i) {
    statement += std::string(lines[i]) + "\n";
    const bool is_open = std::count(statement.begin(), statement.end(), '(') >
                         std::count(statement.begin(), statement.end(), ')');
    if (!is_open && !lines[i].ends_with('\\')) break;
  }
  return statement;
}

bool is_in_source(const Need& need) {
  return need.kind == Need::Kind::module || need.kind == Need::Kind::name;
}

// A library that has moved is left to the whole diagnosis.
bool provides(const World& world, const Strings& laid, const Need& need) {
  if (need.kind == Need::Kind::module) return world.finder.find(need.what).exists();
  if (need.kind == Need::Kind::name) {
    const python::Module& module = world.finder.find(need.source);
    return module.exists() && !python::is_missing(world.names.state_of(module, need.what));
  }
  if (need.kind == Need::Kind::numpy_1) return !python::is_numpy_2(world.finder);
  if (need.kind == Need::Kind::library) {
    return std::any_of(laid.begin(), laid.end(), [&](const std::string& path) {
      return lower(file_name(path)) == lower(file_name(need.what));
    });
  }
  const LibraryFile& file = world.libraries.open(need.source);
  if (need.source.empty() || !file.is_sound()) return true;
  return need.kind == Need::Kind::symbol ? file.library->exports(need.what)
                                         : contains(file.library->bytes(), need.what);
}

bool still_asks(const World& world, const NeedScreen::Question& question) {
  const Need& need = question.need;
  if (is_in_source(need)) {
    const std::string source = world.machine.files.read_text(need.asker).value_or("");
    return contains("\n" + replace_all(source, "\r\n", "\n") + "\n", question.statement);
  }
  const LibraryFile& file = world.libraries.open(need.asker);
  if (!file.is_sound()) return false;
  if (need.kind == Need::Kind::numpy_1) return python::is_built_for_numpy_1(*file.library);
  if (need.kind == Need::Kind::library) return includes(file.library->needed(), need.what);
  return need.kind == Need::Kind::symbol ? file.library->imports(need.what)
                                         : contains(file.library->bytes(), need.what);
}

// A placeholder release with no code in it would have no fault either.
bool keeps_a_module(const World& world, const Package* package) {
  return package == nullptr || package->top_level.empty() ||
         std::any_of(package->top_level.begin(), package->top_level.end(),
                     [&](const std::string& name) { return world.finder.find(name).exists(); });
}

}  // namespace

NeedScreen::NeedScreen(const Trial& trial, std::string key)
    : m_trial(trial), m_key(std::move(key)), m_bare_environment(trial.environment()) {
  m_bare_environment.packages.clear();
}

void NeedScreen::learn(const Cause& cause, const Trial& seen_in) {
  const FileView& files = seen_in.machine().files;
  const auto is_ours = [&](const Package* package) { return package != nullptr && package->key == m_key; };
  for (const Need& need : cause.needs) {
    // What a release lacks of its own says nothing about the next one.
    if (is_ours(need.user) == is_ours(need.provider)) continue;
    Question question{need, is_ours(need.user)};
    question.need.user = question.need.provider = nullptr;
    if (!question.is_asker) {
      question.need.asker.clear();
      question.need.line = 0;
    } else if (is_in_source(need)) {
      question.statement = statement_at(files.read_text(need.asker).value_or(""), need.line);
      if (trim(question.statement).empty()) continue;
    }
    if (includes(m_questions, question)) continue;
    if (!is_in_source(need)) m_weight += files.status(question.is_asker ? need.asker : need.source).size;
    m_questions.push_back(std::move(question));
  }
}

std::string NeedScreen::describe() const {
  if (m_questions.empty()) return "";
  const auto& [need, is_asker, statement] = m_questions.front();
  if (need.kind == Need::Kind::numpy_1) return is_asker ? "is built for NumPy 2" : "has NumPy 1's ABI";
  return (is_asker ? "does without " : "has ") + (need.kind == Need::Kind::name ? need.source + "." : "") +
         std::string(before(demangle(need.what), "("));
}

bool NeedScreen::is_ruled_out(const ReleaseFile& file) const {
  const PastRelease* release = past_release_of(file);
  if (release == nullptr) return false;
  const PackageHistory& package = *built_in_history().package(file.name);
  return std::ranges::any_of(m_questions, [&](const Question& question) {
    const Need& need = question.need;
    if (need.kind == Need::Kind::numpy_1)
      return question.is_asker ? release->numpy_abi == 1 : release->version.part(0) > 1;
    const std::string name = need.kind == Need::Kind::name ? need.source + "." + need.what : need.what;
    return !question.is_asker && is_in_source(need) &&
           package.look_up(*release, name).presence == Presence::missing;
  });
}

bool NeedScreen::passes(const Changes& changes) const {
  const FileView& files = m_trial.machine().files;
  OverlayView overlay(&files);
  const Strings laid =
      lay_changes(overlay, files, m_trial.environment(), m_trial.packages(), changes, m_trial.available());
  const Machine machine = m_trial.machine().with_files(overlay);
  const World world(machine, m_bare_environment);
  return keeps_a_module(world, m_trial.packages().find(m_key)) &&
         std::all_of(m_questions.begin(), m_questions.end(), [&](const Question& question) {
           return question.is_asker ? !still_asks(world, question) : provides(world, laid, question.need);
         });
}

}  // namespace stackmend::solve
