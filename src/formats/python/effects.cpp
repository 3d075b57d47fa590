#include "formats/python/effects.h"

namespace stackmend::python {
namespace {

bool is_named(std::string_view name, std::string_view wanted) {
  return name == wanted || (name.ends_with(wanted) && name[name.size() - wanted.size() - 1] == '.');
}

Strings names_of_interest(const Strings& load_calls, const Strings& windows_load_calls) {
  Strings names = {"sys.modules",        "sys.modules.get", "sys.modules.setdefault",
                   "sys.modules.update", "site.addsitedir", "addsitedir",
                   "os.environ",         "environ",         "globals",
                   "*setattr",           "*._convert",      "*_convert_"};
  for (const std::string list : {"sys.path", "sys.meta_path", "*__path__", "__all__"}) {
    for (const char* method : {"", ".append", ".extend", ".insert"}) names.push_back(list + method);
  }
  names.insert(names.end(), load_calls.begin(), load_calls.end());
  names.insert(names.end(), windows_load_calls.begin(), windows_load_calls.end());
  return names;
}

void note_list_change(std::string_view list, Effects& effects) {
  effects.edits_sys_path |= is_named(list, "sys.path");
  effects.installs_finder |= is_named(list, "sys.meta_path") || list.ends_with("__path__");
  effects.changes_all |= is_named(list, "__all__");
}

void note_sys_modules(const NameUse& use, Effects& effects) {
  constexpr size_t k_longest_line = 400;
  const std::string_view line = before(use.after.substr(0, k_longest_line), "\n");
  const bool is_own = line.starts_with("[__name__]");
  // A subscript that runs over several lines is taken for an assignment.
  const bool assigns =
      !contains(line, "]") || contains(line, "] = ") || (contains(line, "]=") && !contains(line, "]=="));
  // A module that takes itself out of sys.modules does so to put something else there.
  effects.defines_names_dynamically |= is_own || use.before.ends_with("\ndel ");
  effects.replaces_itself |= is_own && trim(after(line, "]")).starts_with('=');
  effects.writes_sys_modules |= assigns;
}

void note_subscript(const NameUse& use, Effects& effects) {
  constexpr size_t k_start_of_assignment = 12;
  if (is_named(use.name, "environ"))
    effects.variable_uses.push_back(use.after.substr(1, k_start_of_assignment));
  if (is_named(use.name, "sys.modules")) note_sys_modules(use, effects);
  if (use.after.starts_with("[:") || use.after.starts_with("[0:")) note_list_change(use.name, effects);
}

void note_call(const NameUse& use, Effects& effects) {
  const std::string_view name = use.name;
  const std::string_view function = name.substr(name.rfind('.') + 1);
  if (is_one_of(function, {"append", "extend", "insert"}))
    note_list_change(name.substr(0, name.rfind('.')), effects);
  effects.edits_sys_path |= function == "addsitedir";
  effects.calls_setattr |= function.ends_with("setattr");
  effects.writes_sys_modules |=
      is_named(name, "sys.modules.setdefault") || is_named(name, "sys.modules.update");
  // Enum._convert_, once Enum._convert, puts an enumeration into the module that calls it.
  effects.defines_names_dynamically |=
      function == "globals" || function == "_convert" || function.ends_with("_convert_") ||
      (is_named(name, "sys.modules.get") && use.after.starts_with("(__name__"));
  // Copying another package's globals brings its __path__ along.
  constexpr std::string_view k_update = "().update(";
  constexpr size_t k_longest_argument = 200;
  effects.installs_finder |=
      function == "globals" && use.after.starts_with(k_update) &&
      before(use.after.substr(k_update.size(), k_longest_argument), ")").ends_with(".__dict__");
}

}  // namespace

EffectFinder::EffectFinder(const Strings& load_calls, const Strings& windows_load_calls)
    : m_load_calls(load_calls),
      m_windows_load_calls(windows_load_calls),
      m_all(names_of_interest(load_calls, windows_load_calls)) {}

Effects EffectFinder::effects_of(const SyntaxTree& tree) const {
  Effects effects;
  for (const NameUse& use : uses_of(m_all, tree)) {
    if (!use.is_call()) {
      note_subscript(use, effects);
      continue;
    }
    note_call(use, effects);
    if (m_load_calls.matches(use.name)) effects.load_calls.push_back(use.after.data());
    if (m_windows_load_calls.matches(use.name)) effects.windows_load_calls.push_back(use.after.data());
  }
  return effects;
}

bool edits_sys_path(const SyntaxTree& tree) {
  static const EffectFinder finder;
  return finder.effects_of(tree).edits_sys_path;
}

}  // namespace stackmend::python
