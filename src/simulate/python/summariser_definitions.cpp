// Signatures, the bodies of functions and classes, and tables stay unparsed until something in them may
// matter.
#include <utility>

#include "simulate/python/summariser.h"

namespace stackmend::python {
namespace {

// Whether the nearest sign before this place opens an annotation: `->`, or the colon after a name that starts
// a parameter or an attribute. After a brace, that name may be a dictionary's key.
bool is_in_annotation(std::string_view code, size_t at) {
  // It looks back from every place, which in a crafted line would take too long.
  constexpr size_t k_longest_look = 8192;
  if (at > k_longest_look) return false;
  while (at > 0 && code[at - 1] != '=' && code[at - 1] != ':' && code[at - 1] != '>') --at;
  if (at < 2 || code[at - 1] == '=') return false;
  if (code[at - 1] == '>') return code[at - 2] == '-';
  const size_t colon = --at;
  while (at > 0 && is_word_character(code[at - 1])) --at;
  if (at == colon || is_digit(code[at])) return false;
  while (at > 0 && (is_space(code[at - 1]) || code[at - 1] == '*')) --at;
  return at == 0 || ((code[at - 1] == ',' || code[at - 1] == '(') && !contains(code.substr(0, at), "{"));
}

}  // namespace

const Node& Summariser::parsed(const Node& part) {
  const auto [found, is_new] = m_parsed.try_emplace(part.text.data());
  if (is_new)
    found->second = (part.kind == NodeKind::signature ? parse_signature : parse)(part.text, part.line);
  return *found->second.root;
}

Value Summariser::on_table(const Node& table) {
  if (m_effects.load_calls.empty() && !m_has_getattr) return {};
  const Node* value = parsed(table).first;
  return value != nullptr ? evaluate(*value) : Value();
}

// Whether some `name.` in the code stands for a module of another package, and reads something new of it.
bool Summariser::may_read_foreign_attribute(std::string_view code) const {
  for (size_t dot = code.find('.'); dot != std::string_view::npos; dot = code.find('.', dot + 1)) {
    size_t start = dot;
    while (start > 0 && is_word_character(code[start - 1])) --start;
    if (start == dot || (start > 0 && code[start - 1] == '.')) continue;
    const Value* object = find_variable(code.substr(start, dot - start));
    if (object == nullptr || object->kind != Value::Kind::reference ||
        before(object->text, ".") == before(m_module.name, "."))
      continue;
    if (!m_evaluates_annotations && is_in_annotation(code, start)) continue;
    size_t end = dot;
    while (end < code.size() && (is_word_character(code[end]) || code[end] == '.')) ++end;
    const Value read = Value::of_parts({object->text, code.substr(dot, end - dot)}, Value::Kind::reference);
    if (m_try_depth > 0 || !m_attributes_read.contains(read.text)) return true;
  }
  return false;
}

void Summariser::decorator(const Node& unparsed) {
  if (m_effects.load_calls.empty() && m_try_depth == 0 && !contains(unparsed.text, "__name__") &&
      !may_read_foreign_attribute(unparsed.text))
    return;
  if (const Node* value = parsed(unparsed).first) evaluate(*value);
}

void Summariser::evaluate_signature(const Node& signature) {
  const bool has_values = m_evaluates_annotations || contains(signature.text, "=");
  if (!has_values || (m_effects.load_calls.empty() && !may_read_foreign_attribute(signature.text))) return;
  const Node& parts = parsed(signature);
  for (const Node& parameter : *parts.first) {
    if (parameter.first != nullptr) evaluate(*parameter.first);
  }
  for (const Node& annotation : *parts.last) {
    if (m_evaluates_annotations) evaluate(annotation);
  }
}

void Summariser::class_body(const Node& body) {
  const auto lies_before = [](const char* place) {
    return [place](const Member& each) { return each.code.data() < place; };
  };
  const auto first = std::ranges::partition_point(m_tree.members, lies_before(body.text.data()));
  const std::span members(
      first, std::find_if_not(first, m_tree.members.end(), lies_before(body.text.data() + body.text.size())));
  if (!m_effects.load_calls.empty() ||
      std::ranges::any_of(members, [](const Member& each) { return each.kind == Member::Kind::other; })) {
    block(parsed(body));
    return;
  }
  const Member* unbound = members.data();
  for (const Member& member : members) {
    if (!may_read_foreign_attribute(member.code)) continue;
    // The earlier members hide the globals of their names.
    for (; unbound != &member; ++unbound) {
      if (find_variable(unbound->name) != nullptr) set(unbound->name, {});
    }
    if (member.kind == Member::Kind::method) {
      evaluate_signature({NodeKind::signature, member.line, member.code});
    } else if (may_read_foreign_attribute(member.code)) {
      block(parsed({NodeKind::body, member.line, member.code}));
    }
  }
}

void Summariser::function_definition(const Node& node) {
  evaluate_signature(*node.child(1));
  // Most are methods, whose value is needed only to enter them, and to hide an earlier one.
  if (m_locals == nullptr || !m_effects.load_calls.empty() || find_variable(node.text) != nullptr)
    set(node.text, {.kind = Value::Kind::function, .definition = &node});
}

Value Summariser::enter_function(const Node& function, const CallArguments& arguments) {
  constexpr int k_deepest_call = 6;
  constexpr size_t k_most_calls = 20'000;
  const Node& body = *function.last;
  // A generator's body does not run when it is called.
  if (m_call_depth >= k_deepest_call || m_calls_made > k_most_calls || contains_word(body.text, "yield"))
    return {};

  Variables locals;
  size_t position = 0;
  for (const Node& parameter : *parsed(*function.child(1)).first) {
    const Value* given = arguments.find(position++, parameter.text);
    const bool is_literal_default = parameter.first != nullptr && parameter.first->first == nullptr;
    locals[parameter.text] = arguments.has_unpacking ? Value()
                             : given != nullptr      ? *given
                             : is_literal_default    ? evaluate(*parameter.first)
                                                     : Value();
  }
  Variables* const outer = std::exchange(m_locals, &locals);
  const size_t first_assignment = m_assigned.size();
  const Value outer_result = std::exchange(m_returned, {});
  ++m_call_depth;
  block(parsed(body));
  --m_call_depth;
  m_assigned.resize(first_assignment);
  m_locals = outer;
  const Value result = std::exchange(m_returned, outer_result);
  return result.kind == Value::Kind::unknown && result.text.empty()
             ? call_method({}, "", arguments.positional)
             : result;
}

}  // namespace stackmend::python
