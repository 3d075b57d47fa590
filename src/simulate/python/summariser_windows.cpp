// The part of the Summariser that follows how a module steers Windows' search for DLLs.
#include "base/windows_path.h"
#include "knowledge/windows_facts.h"
#include "simulate/python/summariser.h"

namespace stackmend::python {
namespace {

// Takes the text after `environ[`.
bool assigns_path_variable(std::string_view use) {
  const std::string_view assignment = trim(after(use, "]"));
  return use.find(']') == 6 && equal_without_case(use.substr(1, 4), "path") &&
         (assignment.starts_with("+=") || (assignment.starts_with('=') && !assignment.starts_with("==")));
}

bool names_path_variable(std::string_view literal) { return lower(string_contents(literal)) == "path"; }

}  // namespace

void note_windows_loads(std::string_view source, const Runtime& runtime, Effects& effects) {
  std::vector<const char*>& calls = effects.load_calls;
  calls.insert(calls.end(), effects.windows_load_calls.begin(), effects.windows_load_calls.end());
  for (const std::string_view use : effects.variable_uses) {
    if (!assigns_path_variable(use)) continue;
    const bool is_conda = runtime.machine.files.is_directory(runtime.interpreter.base_prefix + "/conda-meta");
    if (python_searches_path(runtime.interpreter.version, is_conda) || contains(source, "winmode") ||
        !effects.windows_load_calls.empty())
      calls.push_back(use.data());
  }
}

// Where it only may be added, it is: a directory too many can hide a fault, and one too few invents one.
bool Summariser::add_dll_directory(const Value& directory, uint32_t line, long long flags) {
  if (!directory.is_text() || !directory.text.starts_with('/')) return false;
  emit(Step::Kind::add_dll_directory, line, directory.text).flags = flags;
  return true;
}

bool Summariser::on_windows_call(const Node& call, const Value& callee, const CallArguments& arguments) {
  const std::string_view name = call.first->text;
  const Value* first = arguments.find(0, "name");
  if (first == nullptr || arguments.has_unpacking) return false;
  if (callee.refers_to("os.add_dll_directory") || name == "AddDllDirectory" ||
      name.starts_with("SetDllDirectory")) {
    m_understood_loads.insert(call.text.data());
    m_summary.loads_unknown_libraries |= !add_dll_directory(*first, call.line, 0);
    // It counts in the standard order too.
    if (name.starts_with("SetDllDirectory")) add_dll_directory(*first, call.line, k_searches_path);
    return true;
  }
  const bool is_kernel32s = name.starts_with("LoadLibrary") && name != "LoadLibrary";
  if (!is_kernel32s && !(callee.kind == Value::Kind::reference && callee.text.starts_with("ctypes.") &&
                         is_one_of(name, {"CDLL", "PyDLL", "WinDLL", "OleDLL", "LoadLibrary"})))
    return false;
  const Value* mode = arguments.find(5, "winmode");
  const bool has_mode = mode != nullptr && mode->kind != Value::Kind::none;
  // kernel32's own functions raise nothing, and what the caller makes of a failure is not known.
  std::optional<Uncertain> uncertain;
  if (is_kernel32s || (has_mode && mode->kind != Value::Kind::number)) uncertain.emplace(*this);
  const size_t known_steps = m_steps->size();
  load_library(call, is_kernel32s ? CallArguments{.positional = {*first}} : arguments);
  constexpr long long k_load_library_search_flags = 0x1F00;
  if (m_steps->size() > known_steps && has_mode && (mode->number & k_load_library_search_flags) == 0)
    m_steps->back().flags |= k_searches_path;
  return true;
}

// os.environ["PATH"] = directory + os.pathsep + os.environ["PATH"]
void Summariser::note_path_edit(const Node& assignment) {
  const Node& target = *assignment.first;
  if (target.kind != NodeKind::subscript || target.last->kind != NodeKind::string ||
      !names_path_variable(target.last->text) || !resolve(*target.first).refers_to("os.environ"))
    return;
  std::vector<const Node*> operands = {assignment.last};
  bool is_understood = true;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Node& operand = *operands[i];
    if (operand.kind == NodeKind::binary && operand.text == "+") {
      operands.insert(operands.end(), {operand.first, operand.last});
    } else if (operand.kind != NodeKind::subscript || !names_path_variable(operand.last->text)) {
      const Value value = evaluate(operand);
      const bool is_separator = value.text == ";" || value.text.ends_with(".pathsep");
      is_understood &= is_separator || add_dll_directory(value, assignment.line, k_searches_path);
    }
  }
  if (is_understood) m_understood_loads.insert(target.last->text.data());
}

}  // namespace stackmend::python
