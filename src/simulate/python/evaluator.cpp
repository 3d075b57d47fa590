#include "simulate/python/evaluator.h"

#include <array>
#include <utility>

namespace stackmend::python {
namespace {

// Longer strings are prose and longer tables are data; neither names a library or decides a guard.
constexpr size_t k_longest_string = 512;
constexpr size_t k_most_items = 256;
constexpr int k_deepest_expression = 200;

bool is_modelled_builtin(std::string_view name) {
  return is_one_of(name, {"bool", "str", "list", "tuple", "sorted", "setattr", "vars", "locals", "eval",
                          "exec", "execfile", "exit", "quit", "__import__"});
}

}  // namespace

const Value* CallArguments::find(size_t position, std::string_view keyword) const {
  if (position < positional.size()) return &positional[position];
  for (const auto& [name, value] : keywords) {
    if (name == keyword) return &value;
  }
  return nullptr;
}

Evaluator::Uncertain::Uncertain(Evaluator& evaluator)
    : m_evaluator(evaluator),
      m_was_certain(std::exchange(evaluator.m_certain, false)),
      m_first_assignment(evaluator.m_assigned.size()) {}

Evaluator::Uncertain::~Uncertain() {
  Variables& scope = m_evaluator.m_locals != nullptr ? *m_evaluator.m_locals : m_evaluator.m_globals;
  for (size_t i = m_first_assignment; i < m_evaluator.m_assigned.size(); ++i)
    scope[m_evaluator.m_assigned[i].first] = {};
  m_evaluator.m_certain = m_was_certain;
}

bool Evaluator::has_budget() { return --m_budget > 0; }

const Value* Evaluator::find_variable(std::string_view name) const {
  if (m_locals != nullptr) {
    if (const auto local = m_locals->find(name); local != m_locals->end()) return &local->second;
  }
  const auto global = m_globals.find(name);
  return global != m_globals.end() ? &global->second : nullptr;
}

Value Evaluator::lookup(std::string_view name) const {
  if (const Value* value = find_variable(name)) return *value;
  if (name == "True" || name == "False") return Value::of_truth(name == "True");
  if (name == "None") return {Value::Kind::none};
  return is_modelled_builtin(name) ? Value::of_parts({"builtins.", name}, Value::Kind::reference) : Value();
}

void Evaluator::set(std::string_view name, const Value& value) {
  // A function that declares the name global may change it at any call.
  const bool may_change = m_locals == nullptr && includes(m_global_names, name);
  Variables& scope = m_locals != nullptr ? *m_locals : m_globals;
  const bool is_new = scope.insert_or_assign(name, may_change ? Value() : value).second;
  m_assigned.emplace_back(name, !is_new);
}

void Evaluator::unpack(const Node& target, const Value& value) {
  if (target.kind == NodeKind::name) return set(target.text, value);
  if (target.kind == NodeKind::unary) return unpack(*target.first, {});
  if (target.kind != NodeKind::sequence) return;
  long long position = 0;
  bool aligned = true;
  for (const Node& element : target) {
    aligned &= element.kind != NodeKind::unary;
    unpack(element, aligned ? apply_subscript(value, Value::of_number(position++)) : Value());
  }
}

Value Evaluator::evaluate(const Node& node) {
  if (m_depth > k_deepest_expression || !has_budget()) return {};
  ++m_depth;
  Value value = evaluate_node(node);
  --m_depth;
  return value;
}

Value Evaluator::resolve(const Node& node) {
  if (node.kind != NodeKind::attribute || m_depth > k_deepest_expression) return evaluate(node);
  ++m_depth;
  const Value object = resolve(*node.first);
  --m_depth;
  if (object.kind != Value::Kind::reference) return attribute_of(object, node.text);
  return imported_value(m_runtime, object.text, node.text);
}

Value Evaluator::evaluate_node(const Node& node) {
  switch (node.kind) {
    case NodeKind::name:
      return lookup(node.text);
    case NodeKind::number: {
      const std::optional<long long> number = parse_number(node.text);
      return number ? Value::of_number(*number) : Value();
    }
    case NodeKind::string:
      return string(node);
    case NodeKind::attribute: {
      Value value = resolve(node);
      if (value.kind == Value::Kind::reference) on_attribute(value.text, node.line);
      return value;
    }
    case NodeKind::call:
      return call(node);
    case NodeKind::keyword:
      return evaluate(*node.first);
    case NodeKind::subscript:
      return subscript(node);
    case NodeKind::sequence:
    case NodeKind::dictionary:
      return container(node);
    case NodeKind::table:
      return on_table(node);
    case NodeKind::comprehension:
      return comprehension(node);
    case NodeKind::unary:
      return unary(node);
    case NodeKind::binary: {
      const Value left = evaluate(*node.first);
      return apply_operator(node.text, left, evaluate(*node.last));
    }
    case NodeKind::logical:
      return logical(node);
    case NodeKind::conditional:
      return conditional(node);
    case NodeKind::walrus: {
      Value value = evaluate(*node.first);
      set(node.text, value);
      return value;
    }
    default:
      return {};
  }
}

Value Evaluator::string(const Node& node) {
  const std::string_view contents = string_contents(node.text);
  if (node.first != nullptr || contents.size() > k_longest_string || contains(contents, "\\")) return {};
  if (node.text[0] == '"' || node.text[0] == '\'') return {.kind = Value::Kind::string, .text = contents};
  const std::string_view prefix = node.text.substr(0, node.text.find_first_of("\"'"));
  if (prefix.find_first_of("bBtT") != std::string_view::npos) return {};
  return prefix.find_first_of("fF") != std::string_view::npos ? formatted(contents)
                                                              : Value::of_text(contents);
}

// Only fields that are a plain name are filled in.
Value Evaluator::formatted(std::string_view contents) {
  std::string text;
  while (contains(contents, "{")) {
    const Value field = lookup(before(after(contents, "{"), "}"));
    if (!field.is_text() || text.size() > k_longest_string) {
      const std::string_view tail = contents.substr(contents.rfind('}') + 1);
      return tail.starts_with('/') ? Value::of_text(tail, Value::Kind::unknown) : Value();
    }
    text.append(before(contents, "{")).append(field.text);
    contents = after(contents, "}");
  }
  return Value::of_text(text.append(contents));
}

Value Evaluator::call(const Node& node) {
  const Node& function = *node.first;
  const bool is_method = function.kind == NodeKind::attribute;
  const Value object = is_method ? resolve(*function.first) : Value();
  Value callee = is_method ? Value() : evaluate(function);
  if (object.kind == Value::Kind::reference) {
    callee = Value::of_member(object.text, function.text);
    on_attribute(callee.text, function.line);
  } else if (object.items && function.first->kind == NodeKind::name) {
    set(function.first->text, {});  // the method may change the container
  }
  // Room for the arguments of nearly every call.
  alignas(Value) char room[16 * sizeof(Value)];
  std::pmr::monotonic_buffer_resource memory(room, sizeof room);
  CallArguments arguments{decltype(arguments.positional)(&memory), decltype(arguments.keywords)(&memory)};
  for (const Node* argument = function.next; argument != nullptr; argument = argument->next) {
    arguments.has_unpacking |= argument->kind == NodeKind::unary && argument->text.starts_with('*');
    if (argument->kind == NodeKind::keyword) {
      arguments.keywords.emplace_back(argument->text, evaluate(*argument));
    } else {
      arguments.positional.push_back(evaluate(*argument));
    }
  }
  if (std::optional<Value> result = on_call(node, callee, arguments)) return *result;
  if (arguments.has_unpacking) return {};
  if (callee.kind == Value::Kind::reference)
    return call_function(m_runtime, callee.text, arguments.positional);
  return call_method(object, is_method ? function.text : "", arguments.positional);
}

Value Evaluator::subscript(const Node& node) {
  const Value object = evaluate(*node.first);
  const Node& index = *node.last;
  if (index.kind != NodeKind::slice) {
    Value position;
    for (const Node* each = node.first->next; each != nullptr; each = each->next) position = evaluate(*each);
    return apply_subscript(object, position);
  }
  if (index.child(2) != nullptr) return {};
  std::array<std::optional<long long>, 2> bounds;
  for (size_t i = 0; i < 2; ++i) {
    const Node& bound = *index.child(i);
    if (bound.kind == NodeKind::opaque && bound.text.empty()) continue;
    const Value value = evaluate(bound);
    if (value.kind != Value::Kind::number) return {};
    bounds.at(i) = value.number;
  }
  return apply_slice(object, bounds[0], bounds[1]);
}

Value Evaluator::container(const Node& node) {
  const bool is_dictionary = node.kind == NodeKind::dictionary;
  const size_t first_item = m_items.size();
  bool is_known = true;
  size_t position = 0;
  for (const Node& element : node) {
    const bool is_kept = is_known && (!is_dictionary || position++ % 2 == 0);
    if (!is_kept && (element.kind == NodeKind::string || element.kind == NodeKind::number)) continue;
    const Value value = evaluate(element);
    if (is_kept) m_items.push_back(value);
    is_known &= m_items.size() - first_item <= k_most_items &&
                !(element.kind == NodeKind::unary && element.text.starts_with('*'));
  }
  const Value result = is_known
                           ? Value::of_items(std::span(m_items).subspan(first_item),
                                             is_dictionary ? Value::Kind::dictionary : Value::Kind::sequence)
                           : Value();
  m_items.resize(first_item);
  return result;
}

Value Evaluator::comprehension(const Node& node) {
  const Node& clause = *node.child(1);
  if (clause.next != nullptr) return {};
  const bool is_dictionary = node.text == ":";
  const Value iterable = evaluate(*clause.last);
  if (!iterable.items) return {};
  Variables scope = m_locals != nullptr ? *m_locals : Variables();
  Variables* const outer = std::exchange(m_locals, &scope);
  std::vector<Value> items;
  const size_t first_assignment = m_assigned.size();
  {
    const Uncertain uncertain(*this);
    for (const Value& item : *iterable.items) {
      unpack(*clause.first, item);
      items.push_back(evaluate(is_dictionary ? *node.first->first : *node.first));
    }
  }
  m_assigned.resize(first_assignment);
  m_locals = outer;
  return Value::of_items(items, is_dictionary ? Value::Kind::dictionary : Value::Kind::sequence);
}

Value Evaluator::logical(const Node& node) {
  const bool deciding = node.text == "or";
  std::optional<Uncertain> uncertain;
  Value value;
  for (const Node& operand : node) {
    value = evaluate(operand);
    if (value.truth() == deciding) return uncertain ? Value::of_truth(deciding) : value;
    if (!value.truth() && !uncertain) uncertain.emplace(*this);
  }
  return uncertain ? Value() : value;
}

Value Evaluator::conditional(const Node& node) {
  if (const std::optional<bool> truth = evaluate(*node.child(1)).truth())
    return evaluate(*truth ? *node.first : *node.last);
  const Uncertain uncertain(*this);
  evaluate(*node.first);
  evaluate(*node.last);
  return {};
}

Value Evaluator::unary(const Node& node) {
  const Value operand = evaluate(*node.first);
  if (node.text == "not") return operand.truth() ? Value::of_truth(!*operand.truth()) : Value();
  return node.text == "-" && operand.kind == Value::Kind::number ? Value::of_number(-operand.number)
                                                                 : Value();
}

}  // namespace stackmend::python
