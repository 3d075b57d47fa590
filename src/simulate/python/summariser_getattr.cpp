// A module's __getattr__ can answer for any name, but most only serve a few deprecated ones:
//
//   def __getattr__(name):
//       if name == "old": return new
//       if name in REMOVED: raise AttributeError(...)
//       raise AttributeError(name)
#include "simulate/python/summariser.h"

namespace stackmend::python {
namespace {

bool always_raises(const Node& block) {
  return block.last != nullptr && block.last->text == "raise" &&
         std::none_of(block.begin(), block.end(), [](const Node& each) {
           return each.kind == NodeKind::if_statement || each.kind == NodeKind::try_statement;
         });
}

bool another_body_names(const Node& node, const Node& own_body, std::string_view word) {
  if (node.kind == NodeKind::body) return &node != &own_body && contains_word(node.text, word);
  // An expression holds no body, and may be deeper than the stack.
  return node.kind >= NodeKind::block && std::any_of(node.begin(), node.end(), [&](const Node& child) {
           return another_body_names(child, own_body, word);
         });
}

}  // namespace

// The names for which `parameter == "x"` or `parameter in TABLE` holds; nothing for any other test.
std::optional<Strings> Summariser::names_tested(const Node& test, std::string_view parameter) {
  if (test.kind != NodeKind::binary || test.first->text != parameter || !is_one_of(test.text, {"==", "in"}))
    return std::nullopt;
  const Value operand = evaluate(*test.last);
  const std::span<const Value> keys = test.text == "==" ? std::span(&operand, 1)
                                      : operand.items   ? *operand.items
                                                        : std::span<const Value>();
  Strings names;
  for (const Value& key : keys) {
    if (key.kind != Value::Kind::string) return std::nullopt;
    names.emplace_back(key.text);
  }
  if (names.empty()) return std::nullopt;
  return names;
}

// Notes what the statements do for the names that they test. Returns whether they do nothing for any other.
bool Summariser::read_getattr_block(const Node& block, std::string_view parameter, const Node& hook_body) {
  bool is_closed = true;
  for (const Node& each : block) {
    if (each.kind != NodeKind::if_statement) {
      is_closed &= each.kind == NodeKind::string || each.kind == NodeKind::import ||
                   each.kind == NodeKind::from_import || each.text == "raise";
      continue;
    }
    const std::optional<Strings> names = names_tested(*each.first, parameter);
    if (names) {
      Strings& answered =
          always_raises(*each.child(1)) ? m_summary.space.tombstones : m_summary.space.lazy_names;
      answered.insert(answered.end(), names->begin(), names->end());
    }
    // Another function may add to a table.
    is_closed &= names && (each.first->last->kind != NodeKind::name ||
                           !another_body_names(*m_tree.root, hook_body, each.first->last->text));
    if (each.child(2) != nullptr) is_closed &= read_getattr_block(*each.child(2), parameter, hook_body);
  }
  return is_closed;
}

void Summariser::read_getattr() {
  if (!m_has_getattr) return;
  const Value hook = lookup("__getattr__");
  const Node* parameter =
      hook.kind == Value::Kind::function ? parsed(*hook.definition->child(1)).first->first : nullptr;
  const SyntaxTree body = parse(parameter != nullptr ? hook.definition->last->text : "");
  const Uncertain uncertain(*this);
  const bool is_closed = parameter != nullptr &&
                         read_getattr_block(*body.root, parameter->text, *hook.definition->last) &&
                         hook.definition->first->first == nullptr &&
                         contains(hook.definition->last->text, "raise AttributeError");
  m_summary.space.is_open |= !is_closed || body.error_line != 0;
}

}  // namespace stackmend::python
