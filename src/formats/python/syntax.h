#pragma once

#include <memory>
#include <utility>

#include "formats/python/features.h"
#include "formats/python/tokens.h"

namespace stackmend::python {

// The comments give each kind's text, then its children.
enum class NodeKind : uint8_t {
  // Expressions.
  opaque,         // something whose value is never needed; its parts
  name,           // the name
  number,         // the literal
  string,         // the literal with prefix and quotes; further literals that follow it
  attribute,      // the attribute; the object
  call,           // the `(`; the callee, then the arguments
  keyword,        // the parameter; the value
  subscript,      // ; the object, the indexes
  slice,          // ; lower and upper bound, opaque with no text where absent; the step if any
  sequence,       // the opening bracket, if any; the elements
  dictionary,     // ; keys and values in turn. `**other` is a key, and its value is opaque
  comprehension,  // the opening bracket, or ":" for a dictionary; the element or a sequence of key and value,
                  // then for_clauses and conditions
  for_clause,     // ; the target, the iterable
  unary,          // the operator, also `*`, `**` and "await"; the operand
  binary,         // the operator, "not" for `not in` and "is not"; the operands
  chain,          // `a < b < c`; the first operand, then a unary for each relation
  logical,        // "and" or "or"; the operands
  conditional,    // ; the value, the test, the other value
  walrus,         // the name; the value
  lambda,         // ; a parsed signature, the value
  yield,          // ; the value if any
  table,          // its source, to be parsed if its value is needed
  // Statements.
  block,          // ; the statements
  import,         // ; aliases
  from_import,    // the module with its leading dots; aliases
  alias,          // the name or `*`; a name if there is an `as`
  assignment,     // ; the targets, then the value
  augmented,      // the operator; the target, the value
  annotated,      // ; the target, the annotation, the value if any
  declaration,    // "global" or "nonlocal"; the names
  if_statement,   // ; the test, a block, a block if there is an `else` or `elif`
  for_loop,       // ; the target, the iterable, a block, a block if there is an `else`
  maybe,          // "while", "match", "case" or "lazy"; blocks that run any number of times, the test's first
  try_statement,  // ; a block, handlers, blocks with the text "else" and "finally"
  handler,        // the name after `as`; the exception types, a block
  with_statement,  // ; items, a block
  with_item,       // ; the manager, the target if any
  function,        // the name; a sequence of decorators whose text may be "async", the signature, the body
  signature,  // its source; once parsed, a sequence of parameters and one of keywords: the annotations, where
              // that of the result is named "return"
  // The name; the default if any.
  positional_parameter,
  parameter,
  star_parameter,
  keyword_parameter,
  double_star_parameter,
  body,               // the source of a function's or a class's body
  class_def,          // the name; a sequence of decorators (tables) and bases, a block or a body
  keyword_statement,  // "raise", "return", "del", "assert", "break", "continue", "exec"; the operands
};

struct Node {
  NodeKind kind = NodeKind::opaque;
  uint32_t line = 0;
  std::string_view text;
  Node* first = nullptr;
  Node* last = nullptr;
  Node* next = nullptr;

  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = Node;
    using difference_type = std::ptrdiff_t;
    using pointer = const Node*;
    using reference = const Node&;

    const Node* node = nullptr;
    const Node& operator*() const { return *node; }
    Iterator& operator++() {
      node = node->next;
      return *this;
    }
    Iterator operator++(int) { return {std::exchange(node, node->next)}; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {first}; }
  Iterator end() const { return {nullptr}; }

  // Null beyond the last.
  const Node* child(size_t index) const {
    const Node* node = first;
    for (; node != nullptr && index > 0; --index) node = node->next;
    return node;
  }

  Node* add(Node* node) {
    (last != nullptr ? last->next : first) = node;
    last = node;
    return this;
  }
};

// Nodes that keep their address. The blocks are small and alike, so that each file gets the last one's, which
// are still in the CPU's cache.
class NodeStore {
 public:
  [[gnu::always_inline]] Node* make(NodeKind kind, uint32_t line, std::string_view text) {
    if (m_next == m_end) add_block();
    return new (m_next++) Node{kind, line, text};
  }

 private:
  struct alignas(Node) Room {
    char bytes[sizeof(Node)];
  };

  void add_block();

  std::vector<std::unique_ptr<Room[]>> m_blocks;
  Room* m_next = nullptr;
  Room* m_end = nullptr;
};

// The statements that run when a file is imported. Refers to the source and must not outlive it.
struct SyntaxTree {
  const Node* root = nullptr;   // a block; empty if there is an error
  std::vector<Member> members;  // of the classes whose bodies are not parsed
  // As in Tokens.
  std::string_view source;
  std::vector<size_t> brackets;
  std::vector<std::string_view> global_names;
  std::vector<std::string_view> inner_imports;
  uint32_t error_line = 0;
  std::vector<std::string_view> walrus_names;  // what `:=` binds, at any depth of an expression
  std::vector<FeatureUse> features;            // the first use of each
  bool is_too_deep = false;                    // the error is a limit of this parser
  bool starts_indented = false;
  bool may_hold_python_2 = false;
  NodeStore nodes;

  [[gnu::always_inline]] Node* make(NodeKind kind, uint32_t line = 0, std::string_view text = {}) {
    return nodes.make(kind, line, text);
  }
};

SyntaxTree parse(std::string_view source, uint32_t first_line = 1);
// The root is the signature with its children, which are empty if there is an error.
SyntaxTree parse_signature(std::string_view source, uint32_t first_line);
// The root is the expression of an f-string's field.
SyntaxTree parse_field(std::string_view source, uint32_t first_line);

// Whether the text ends inside a bracket or a string.
bool is_unfinished(std::string_view source);

// What stands between a literal's quotes, with escapes left as they are written.
std::string_view string_contents(std::string_view literal);

}  // namespace stackmend::python
