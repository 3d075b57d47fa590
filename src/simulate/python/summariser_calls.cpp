#include <utility>

#include "base/format.h"
#include "knowledge/python_facts.h"
#include "simulate/python/summariser.h"

namespace stackmend::python {
void Summariser::on_attribute(std::string_view dotted_name, uint32_t line) {
  // A package knows its own names better than reading can.
  if (!is_checked() || before(dotted_name, ".") == before(m_module.name, ".") ||
      dotted_name.starts_with("builtins."))
    return;
  if (m_try_depth > 0 || m_attributes_read.insert(dotted_name).second)
    emit(Step::Kind::read_attribute, line, dotted_name);
}

std::optional<Value> Summariser::on_call(const Node& call, const Value& callee,
                                         const CallArguments& arguments) {
  ++m_calls_made;
  // A helper that is given the module's name and more, unlike getLogger(__name__), often adds to the module.
  const auto is_own_name = [](const Node& argument) {
    return argument.kind == NodeKind::name && argument.text == "__name__";
  };
  m_summary.space.is_open |=
      m_locals == nullptr && call.child(2) != nullptr && std::any_of(call.begin(), call.end(), is_own_name);
  if (callee.kind == Value::Kind::function && !m_effects.load_calls.empty())
    return enter_function(*callee.definition, arguments);
  if (follows_windows_loads() && on_windows_call(call, callee, arguments)) return Value();
  if (callee.kind != Value::Kind::reference) return std::nullopt;
  const std::string_view name = callee.text;
  const Value* first = arguments.find(0, "name");
  if (!m_effects.load_calls.empty() && includes(python_facts().load_calls, name)) {
    load_library(call, arguments);
  } else if (name == "sys.setdlopenflags") {
    set_dlopen_flags(call, arguments);
  } else if (is_one_of(name, {"sys.exit", "builtins.exit", "builtins.quit"})) {
    raise(call.line, k_other_exception);
  } else if (name.starts_with("sys.path.") || name == "site.addsitedir") {
    m_summary.edits_sys_path_on_import = m_effects.edits_sys_path;
  } else if (is_one_of(name, {"builtins.vars", "builtins.locals", "builtins.eval", "builtins.execfile"})) {
    m_summary.space.is_open |= m_locals == nullptr;
  } else if (is_one_of(name, {"importlib.import_module", "builtins.__import__"}) && first != nullptr &&
             first->kind == Value::Kind::string) {
    emit(Step::Kind::maybe_import, call.line, absolute_name(first->text, m_module));
  } else if (name == "builtins.setattr" && first != nullptr && first->kind == Value::Kind::reference &&
             arguments.positional.size() > 1) {
    const Value& attribute = arguments.positional[1];
    emit(Step::Kind::set_attribute, call.line,
         compose("{}.{}", first->text, attribute.kind == Value::Kind::string ? attribute.text : "*"));
  } else {
    return std::nullopt;
  }
  return Value();
}

void Summariser::load_library(const Node& call, const CallArguments& arguments) {
  const Value* library = arguments.find(0, "name");
  const Value* mode = arguments.find(1, "mode");
  if (library == nullptr || arguments.has_unpacking) return;
  const bool is_exact = library->is_text() && (mode == nullptr || mode->kind == Value::Kind::number);
  if (library->kind == Value::Kind::none || (is_exact && m_certain))
    m_understood_loads.insert(call.text.data());
  if (library->text.empty() || (!library->is_text() && library->kind != Value::Kind::unknown)) return;
  Step& step = emit(library->is_text() ? Step::Kind::load_library : Step::Kind::load_own_library, call.line,
                    library->text);
  // A mode that is spelt out and cannot be read is nearly always RTLD_GLOBAL.
  step.flags = mode == nullptr ? 0 : mode->kind == Value::Kind::number ? mode->number : k_rtld_global;
}

void Summariser::set_dlopen_flags(const Node& call, const CallArguments& arguments) {
  const Value* flags = arguments.find(0, "");
  if (flags == nullptr || flags->kind != Value::Kind::number || !m_certain) return;
  m_understood_loads.insert(call.text.data());
  emit(Step::Kind::set_dlopen_flags, call.line).flags = flags->number;
}

}  // namespace stackmend::python
