#include <utility>

#include "base/format.h"
#include "base/path.h"
#include "formats/python/dialect.h"
#include "knowledge/python_facts.h"
#include "simulate/python/summariser.h"

namespace stackmend::python {
namespace {

constexpr uint8_t k_any_exception = 0xFF;

// `try: NAME` with `except NameError` gives a name its first value.
const Node* probed_name(const Node& statement) {
  const Node* only = statement.first->first;
  const Node* handler = statement.child(1);
  const bool is_probe = only != nullptr && only->next == nullptr && only->kind == NodeKind::name &&
                        handler != nullptr && handler->kind == NodeKind::handler &&
                        handler->first->text == "NameError";
  return is_probe && only->text.starts_with("__") ? only : nullptr;
}

// Empty for any statement but an import.
std::string module_imported_by(const Node& statement, const SourceModule& module) {
  if (statement.kind == NodeKind::from_import) return absolute_name(statement.text, module);
  return statement.kind == NodeKind::import ? std::string(statement.first->text) : "";
}

}  // namespace

uint8_t exceptions_named(const Node& types) {
  if (types.kind == NodeKind::call) return exceptions_named(*types.first);
  if (types.kind == NodeKind::sequence) {
    uint8_t all = 0;
    for (const Node& type : types) all |= exceptions_named(type);
    return all;
  }
  if (types.text == "ModuleNotFoundError") return k_module_not_found;
  if (types.text == "ImportError") return k_module_not_found | k_import_error;
  if (types.text == "AttributeError") return k_attribute_error;
  if (is_one_of(types.text, {"OSError", "IOError", "EnvironmentError"})) return k_os_error;
  // A name that is not a class's, such as `_ERRORS`, may stand for anything.
  const bool is_specific =
      types.text.ends_with("Error") || types.text.ends_with("Warning") || types.text.ends_with("Interrupt");
  return is_specific && types.text != "StandardError" ? uint8_t{k_other_exception} : k_any_exception;
}

Summariser::Summariser(const SyntaxTree& tree, const Effects& effects, const SourceModule& module,
                       const Runtime& runtime)
    : Evaluator(runtime, tree),
      m_tree(tree),
      m_effects(effects),
      m_module(module),
      m_evaluates_annotations(runtime.interpreter.is_python2() || runtime.interpreter.version.part(1) < 14) {
  thread_local std::vector<std::string_view> names;
  m_summary.space = namespace_of(m_tree, m_effects, m_module, names);
  for (const std::string_view name : names) {
    m_has_getattr |= name == "__getattr__";
    m_summary.redirects_imports |= name == "__path__";
  }
  constexpr size_t k_given_names = 8;
  m_globals.reserve(names.size() + k_given_names);
  m_assigned.reserve(names.size() + k_given_names);
  m_globals["__name__"] = Value::of_text(module.name);
  m_globals["__file__"] = Value::of_text(module.path);
  m_globals["__package__"] = Value::of_text(absolute_name(".", module));
  if (module.is_package) m_globals["__path__"] = Value::of_item(Value::of_text(parent_path(module.path)));
}

ModuleSummary Summariser::summary() {
  m_summary.steps.reserve(32);
  if (const auto lacking = first_lacking_feature(m_tree, series_of(m_runtime.interpreter.version)))
    emit(Step::Kind::raise, lacking->line, facts_of(lacking->feature).description).exceptions =
        k_other_exception;
  block(*m_tree.root);
  read_getattr();
  m_summary.error_line = m_tree.error_line;
  m_summary.writes_sys_modules = m_effects.writes_sys_modules;
  m_summary.redirects_imports |= m_effects.installs_finder;
  m_summary.replaces_itself = m_effects.replaces_itself;
  m_summary.space.is_open |= m_effects.installs_finder;
  m_summary.edits_sys_path |= m_effects.edits_sys_path;
  m_summary.mentions_loading = !m_effects.load_calls.empty();
  m_summary.loads_unknown_libraries |=
      std::any_of(m_effects.load_calls.begin(), m_effects.load_calls.end(),
                  [&](const char* call) { return !m_understood_loads.contains(call); });
  return std::move(m_summary);
}

Step& Summariser::emit(Step::Kind kind, uint32_t line, std::string_view target) {
  Step& step = m_steps->emplace_back();
  step.kind = kind;
  step.is_certain = m_certain;
  step.line = line;
  if (!target.empty()) step.target = std::string(target);
  return step;
}

std::vector<Step> Summariser::capture(const std::function<void()>& walk) {
  std::vector<Step> steps;
  std::vector<Step>* const outer = std::exchange(m_steps, &steps);
  walk();
  m_steps = outer;
  return steps;
}

Summariser::Flow Summariser::block(const Node& node) {
  std::optional<Uncertain> after_exit;
  for (const Node& each : node) {
    const Flow flow = has_budget() ? statement(each) : Flow::onward;
    if (flow == Flow::leaves) return flow;
    if (flow == Flow::may_leave && !after_exit) after_exit.emplace(*this);
  }
  return after_exit ? Flow::may_leave : Flow::onward;
}

Summariser::Flow Summariser::maybe_block(const Node& node) {
  const Uncertain uncertain(*this);
  return block(node) == Flow::onward ? Flow::onward : Flow::may_leave;
}

Summariser::Flow Summariser::statement(const Node& node) {
  switch (node.kind) {
    case NodeKind::import:
      import(node);
      break;
    case NodeKind::from_import:
      from_import(node);
      break;
    case NodeKind::assignment: {
      if (follows_windows_loads()) note_path_edit(node);
      const Value value = evaluate(*node.last);
      for (const Node* target = node.first; target != node.last; target = target->next)
        assign(*target, value, node.line);
      break;
    }
    case NodeKind::augmented: {
      if (follows_windows_loads()) note_path_edit(node);
      const Value old = resolve(*node.first);
      if (old.refers_to("sys.path")) m_summary.edits_sys_path = m_summary.edits_sys_path_on_import = true;
      assign(*node.first, apply_operator(node.text, old, evaluate(*node.last)), node.line);
      break;
    }
    case NodeKind::annotated:
      if (node.child(2) != nullptr) assign(*node.first, evaluate(*node.last), node.line);
      if (m_evaluates_annotations) evaluate(*node.child(1));
      break;
    case NodeKind::function:
    case NodeKind::class_def:
      definition(node);
      break;
    case NodeKind::if_statement:
      return if_statement(node);
    case NodeKind::for_loop:
      return for_loop(node);
    case NodeKind::maybe:
      for (const Node& body : node) maybe_block(body);
      break;
    case NodeKind::try_statement:
      return try_statement(node);
    case NodeKind::with_statement:
      return with_statement(node);
    case NodeKind::keyword_statement:
      return keyword_statement(node);
    case NodeKind::string:
      break;
    default:
      evaluate(node);
  }
  return Flow::onward;
}

void Summariser::import(const Node& node) {
  for (const Node& alias : node) {
    const std::string name = absolute_name(alias.text, m_module);
    emit(is_checked() ? Step::Kind::import : Step::Kind::maybe_import, alias.line, name);
    if (alias.first == nullptr) {
      set(before(alias.text, "."), Value::of_text(before(name, "."), Value::Kind::reference));
    } else {
      set(alias.first->text, Value::of_text(name, Value::Kind::reference));
      m_renamed_imports.insert(alias.first->text);
    }
  }
}

void Summariser::from_import(const Node& node) {
  Step& step = emit(Step::Kind::import, node.line);
  const std::string_view origin = step.target = absolute_name(node.text, m_module);
  if (!is_checked() || origin.empty()) step.kind = Step::Kind::maybe_import;
  step.is_relative = node.text.starts_with('.');
  step.names.reserve(std::distance(node.begin(), node.end()));
  for (const Node& alias : node) {
    if (alias.text == "*") {
      forget_overridable_names();
      continue;
    }
    step.names.emplace_back(alias.text, alias.line);
    if (origin == "__future__" && alias.text == "annotations") m_evaluates_annotations = false;
    set(alias.first != nullptr ? alias.first->text : alias.text,
        imported_value(m_runtime, origin, alias.text));
  }
}

// `from x import *` may rebind any public name. Nobody exports their own `np`, `os` or `sys`.
void Summariser::forget_overridable_names() {
  for (auto each = m_globals.begin(); each != m_globals.end(); ++each) {
    const auto& [name, value] = *each;
    const bool is_safe =
        name.starts_with('_') || value.kind == Value::Kind::function ||
        (value.kind == Value::Kind::reference &&
         (m_renamed_imports.contains(name) || is_one_of(name, {"os", "sys", "ctypes", "platform"})));
    if (!is_safe) each.value() = {};
  }
}

void Summariser::assign(const Node& target, const Value& value, uint32_t line) {
  if (target.kind == NodeKind::attribute) {
    const Value object = resolve(*target.first);
    m_summary.redirects_imports |= is_one_of(target.text, {"__path__", "meta_path", "__class__"});
    if (object.refers_to("sys") && target.text == "path")
      m_summary.edits_sys_path = m_summary.edits_sys_path_on_import = true;
    if (object.kind == Value::Kind::reference)
      emit(Step::Kind::set_attribute, line, compose("{}.{}", object.text, target.text));
  } else if (target.kind == NodeKind::subscript) {
    if (target.first->kind == NodeKind::call) {
      evaluate(*target.first);
    } else if (m_effects.edits_sys_path && resolve(*target.first).refers_to("sys.path")) {
      m_summary.edits_sys_path_on_import = true;
    }
    if (target.first->kind == NodeKind::name && lookup(target.first->text).items) set(target.first->text, {});
  } else if (target.kind == NodeKind::sequence) {
    unpack(target, value);
    for (const Node& element : target) {
      if (element.kind == NodeKind::attribute) assign(element, {}, line);
    }
  } else {
    unpack(target, value);
  }
}

void Summariser::definition(const Node& node) {
  for (const Node& each : *node.first) each.kind == NodeKind::table ? decorator(each) : void(evaluate(each));
  if (node.kind == NodeKind::function) return function_definition(node);
  Variables members;
  Variables* const outer = std::exchange(m_locals, &members);
  const size_t first_assignment = m_assigned.size();
  node.last->kind == NodeKind::body ? class_body(*node.last) : void(block(*node.last));
  m_assigned.resize(first_assignment);
  m_locals = outer;
  set(node.text, {});
}

Summariser::Flow Summariser::if_statement(const Node& node) {
  const Node& then = *node.child(1);
  const Node* otherwise = node.child(2);
  if (const std::optional<bool> truth = evaluate(*node.first).truth()) {
    return *truth ? block(then) : otherwise != nullptr ? block(*otherwise) : Flow::onward;
  }
  Flow flow = maybe_block(then);
  if (otherwise == nullptr) return flow;
  flow = std::max(flow, maybe_block(*otherwise));
  // What both branches import is imported whichever runs.
  for (const Node& each : *otherwise) {
    const std::string module = is_checked() ? module_imported_by(each, m_module) : "";
    const auto imports_it = [&](const Node& other) { return module_imported_by(other, m_module) == module; };
    if (!module.empty() && std::any_of(then.begin(), then.end(), imports_it))
      emit(Step::Kind::import, each.line, module).is_relative = true;
  }
  return flow;
}

Summariser::Flow Summariser::for_loop(const Node& node) {
  constexpr size_t k_most_rounds = 32;
  const Value iterable = evaluate(*node.child(1));
  const Node& body = *node.child(2);
  Flow flow = Flow::onward;
  if (!m_effects.load_calls.empty() && iterable.items && iterable.items->size() <= k_most_rounds) {
    std::optional<Uncertain> after_exit;
    // Names are not checked in a loop, which is unrolled only for the libraries that it loads.
    ++m_call_depth;
    for (const Value& item : *iterable.items) {
      unpack(*node.first, item);
      if (block(body) == Flow::onward) continue;
      flow = Flow::may_leave;
      if (!after_exit) after_exit.emplace(*this);
    }
    --m_call_depth;
  } else {
    unpack(*node.first, {});
    flow = maybe_block(body);
  }
  if (node.child(3) != nullptr) flow = std::max(flow, maybe_block(*node.child(3)));
  // Outside a function only `break` and `continue` leave, and they stay within the loop.
  return m_call_depth == 0 ? Flow::onward : flow;
}

Summariser::Flow Summariser::try_statement(const Node& node) {
  if (const Node* name = probed_name(node); name != nullptr && !m_globals.contains(name->text))
    return block(*node.child(1)->last);

  const size_t first_assignment = m_assigned.size();
  const size_t calls_before = m_calls_made;
  Flow flow = Flow::onward;
  ++m_try_depth;
  std::vector<Step> steps = capture([&] { flow = block(*node.first); });
  --m_try_depth;
  // A call in the body may raise, so `else` is then no longer sure to follow.
  const bool body_calls = m_calls_made > calls_before;
  const Node* finally = nullptr;
  bool has_handler = false;
  for (const Node* clause = node.first->next; clause != nullptr; clause = clause->next) {
    if (clause->kind == NodeKind::handler) {
      has_handler = true;
      forget_rebound_names(first_assignment);
      const size_t first_in_handler = m_assigned.size();
      Step handler{
          .kind = Step::Kind::handler, .exceptions = exceptions_named(*clause->first), .line = clause->line};
      if (!clause->text.empty()) set(clause->text, {});
      handler.steps = capture([&] { flow = block(*clause->last) == Flow::onward ? flow : Flow::may_leave; });
      for (size_t i = first_in_handler; i < m_assigned.size(); ++i) m_assigned[i].second = true;
      forget_rebound_names(first_in_handler);
      steps.push_back(std::move(handler));
    } else if (clause->text == "else") {
      Step otherwise{.kind = Step::Kind::else_block};
      otherwise.steps =
          capture([&] { flow = std::max(flow, body_calls ? maybe_block(*clause) : block(*clause)); });
      forget_rebound_names(first_assignment);
      steps.push_back(std::move(otherwise));
    } else {
      finally = clause;
    }
  }
  emit(Step::Kind::try_block, node.line).steps = std::move(steps);
  if (has_handler && flow == Flow::leaves) flow = Flow::may_leave;
  return finally != nullptr ? std::max(flow, block(*finally)) : flow;
}

// After a `try`, a name that had a value before may have either value.
void Summariser::forget_rebound_names(size_t first_assignment) {
  Variables& scope = m_locals != nullptr ? *m_locals : m_globals;
  for (size_t i = first_assignment; i < m_assigned.size(); ++i) {
    if (m_assigned[i].second) scope[m_assigned[i].first] = {};
  }
}

Summariser::Flow Summariser::with_statement(const Node& node) {
  uint8_t suppressed = 0;
  bool is_understood = true;
  for (const Node* item = node.first; item != node.last; item = item->next) {
    const Node& manager = *item->first;
    const std::string_view name = manager.kind == NodeKind::call ? manager.first->text : "";
    evaluate(manager);
    if (item->last != item->first) unpack(*item->last, {});
    for (const Node* type = name == "suppress" ? manager.first->next : nullptr; type != nullptr;
         type = type->next) {
      suppressed |= exceptions_named(*type);
    }
    is_understood &= name == "suppress" || name == "catch_warnings";
  }
  if (!is_understood) return maybe_block(*node.last);
  if (suppressed == 0) return block(*node.last);
  const size_t first_assignment = m_assigned.size();
  Flow flow = Flow::onward;
  ++m_try_depth;
  std::vector<Step> steps = capture([&] { flow = block(*node.last); });
  --m_try_depth;
  forget_rebound_names(first_assignment);
  steps.push_back({.kind = Step::Kind::handler, .exceptions = suppressed, .line = node.line});
  emit(Step::Kind::try_block, node.line).steps = std::move(steps);
  return flow == Flow::onward ? flow : Flow::may_leave;
}

Summariser::Flow Summariser::keyword_statement(const Node& node) {
  if (node.text == "raise") {
    const bool names_type =
        node.first != nullptr && (node.first->kind == NodeKind::call || node.first->text.ends_with("Error"));
    return raise(node.line, names_type ? exceptions_named(*node.first) : 0);
  }
  if (node.text == "assert") {
    return node.first != nullptr && evaluate(*node.first).truth() == false
               ? raise(node.line, k_other_exception)
               : Flow::onward;
  }
  if (node.text == "del" && node.first != nullptr) unpack(*node.first, {});
  if (node.text == "del" || node.text == "exec") return Flow::onward;
  if (node.text == "return") {
    const Value value = node.first != nullptr ? evaluate(*node.first) : Value{Value::Kind::none};
    m_returned = m_certain && m_try_depth == 0 ? value : value.derived();
  }
  return Flow::leaves;
}

// A `raise` that may not happen ends the import for other reasons than ours, so what follows still counts.
Summariser::Flow Summariser::raise(uint32_t line, uint8_t exceptions) {
  if (m_certain) emit(Step::Kind::raise, line).exceptions = exceptions;
  return Flow::onward;
}

ModuleSummary summarise_module(std::string_view source, const SourceModule& module, const Runtime& runtime) {
  static const EffectFinder finder = [] {
    Strings load_calls = python_facts().load_calls;
    const Strings& others = python_facts().possible_load_calls;
    load_calls.insert(load_calls.end(), others.begin(), others.end());
    return EffectFinder(load_calls, python_facts().windows_load_calls);
  }();
  const SyntaxTree tree = parse(source);
  Effects effects = finder.effects_of(tree);
  if (runtime.interpreter.os == Os::windows) note_windows_loads(source, runtime, effects);
  return Summariser(tree, effects, module, runtime).summary();
}

}  // namespace stackmend::python
