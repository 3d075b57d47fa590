#include "solve/setup/code_needs.h"

#include <set>

#include "base/format.h"
#include "base/path.h"
#include "diagnose/project/uninstalled.h"
#include "history/history.h"
#include "knowledge/python_facts.h"
#include "knowledge/setup_facts.h"

namespace stackmend {
namespace {

std::string place_in(const Program& program, const python::Place& place) {
  const std::string_view path = relative_path(place.path, program.root);
  const auto notebook = program.notebooks.find(place.path);
  if (notebook == program.notebooks.end()) return compose("{}:{}", path, place.line);
  size_t number = 1;
  for (const Notebook::Cell& cell : notebook->second.cells) {
    if (cell.first_line <= place.line) number = cell.number;
  }
  return compose("cell {} of {}", number, path);
}

void add_syntax_limits(const Program& program, const ProgramNeeds& found, bool is_main, CodeNeeds& needs) {
  const auto reason = [&](const ProgramNeeds::Limit& limit) {
    return compose("{} has {}", place_in(program, limit.place), python::facts_of(*limit.feature).description);
  };
  if (found.oldest.feature)
    needs.syntax.push_back({found.oldest.python, python::k_newest_series, is_main, reason(found.oldest)});
  if (found.newest.feature)
    needs.syntax.push_back({python::k_oldest_series, found.newest.python, is_main, reason(found.newest)});
}

// Scripts put their own directories on sys.path in ways that reading does not always follow. A name of the
// project's is therefore another's only if a release has what the code takes from it.
void drop_own_modules(const Program& program, std::vector<CodeUse>& uses) {
  std::set<std::string, std::less<>> own;
  for (const std::string& path : program.sources) {
    for (const std::string_view part : split(relative_path(path, program.root), '/'))
      own.emplace(before(part, "."));
  }
  for (const CodeUse& use : uses) {
    if (!own.contains(use.module()) || use.need.name == use.module()) continue;
    for (const PackageHistory* provider : built_in_history().providers_of(use.need.name)) {
      if (!provider->lifetime_of(use.need.name).runs.empty()) own.erase(use.module());
    }
  }
  std::erase_if(uses, [&](const CodeUse& use) { return own.contains(use.module()); });
}

}  // namespace

std::string CodeUse::module() const {
  const std::string_view top = before(need.name, ".");
  const bool is_shared = includes(setup_facts().namespaces, top) && top != need.name;
  return is_shared ? compose("{}.{}", top, before(after(need.name, "."), ".")) : std::string(top);
}

std::string CodeUse::describe() const {
  if (need.kind != ApiNeed::Kind::call)
    return compose("{} {} {}", place, is_import ? "imports" : "uses", need.name);
  if (need.keywords.empty()) return compose("{} calls {}", place, need.name);
  return compose("{} calls {}({}=...)", place, need.name, join(need.keywords, "=..., "));
}

int CodeUse::weight() const {
  constexpr int k_weights[] = {30, 6, 2};
  return k_weights[static_cast<size_t>(reach)] * (is_import ? 3 : 1);
}

CodeNeeds read_code_needs(const Machine& machine, const Program& program,
                          const std::function<PythonEnvironment(const Version&)>& assume_python) {
  constexpr python::Series k_usual_series = 313;
  Program of_main = program;
  std::erase_if(of_main.entry_points, [](const EntryPoint& each) { return !each.is_main; });
  Program of_all = program;
  for (EntryPoint& entry : of_all.entry_points) entry.is_main = true;

  // What follows a line that the Python refuses is never reached.
  const auto trace = [&](const Program& traced, python::Series series) {
    return needs_of(machine, assume_python(*Version::parse(python::name_of_series(series))), traced);
  };
  ProgramNeeds main = trace(of_main, k_usual_series);
  const python::Series series = std::min(main.newest.python, std::max(main.oldest.python, k_usual_series));
  if (series != k_usual_series) main = trace(of_main, series);
  const ProgramNeeds all =
      of_all.entry_points.size() > of_main.entry_points.size() ? trace(of_all, series) : main;

  CodeNeeds needs;
  add_syntax_limits(program, main, true, needs);
  add_syntax_limits(program, all, false, needs);
  const Strings& standard = built_in_history().package("python")->import_names();
  std::set<std::string> seen;
  const auto add = [&](const ProgramNeeds& found, trace::Use::Certainty certainty, CodeUse::Reach reach) {
    for (const trace::Use& use : found.uses) {
      const ApiNeed& need = use.need;
      const std::string_view top = before(need.name, ".");
      const std::string key = compose("{} {} {} {}", need.name, static_cast<int>(need.kind),
                                      need.positional_count.value_or(0), join(need.keywords, ","));
      if (use.certainty != certainty || is_for_other_system(top, machine.os) || !seen.insert(key).second)
        continue;
      needs.uses.push_back({need, use.is_import, use.is_standard || includes(standard, top), reach,
                            place_in(program, use.place)});
    }
  };
  add(main, trace::Use::Certainty::sure, CodeUse::Reach::main);
  add(all, trace::Use::Certainty::sure, CodeUse::Reach::script);
  add(all, trace::Use::Certainty::possible, CodeUse::Reach::function);
  drop_own_modules(program, needs.uses);
  for (const CodeUse& use : needs.uses) {
    if (use.reach == CodeUse::Reach::main && use.need.name.starts_with(k_python_2_builtin))
      needs.syntax.push_back({python::k_oldest_series, python::k_oldest_series, true,
                              compose("{} calls {}", use.place, after(use.need.name, "."))});
  }
  return needs;
}

}  // namespace stackmend
