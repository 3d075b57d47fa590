#pragma once

#include <cstring>

#include "base/text.h"
#include "formats/python/syntax.h"

namespace stackmend::python {

// Recursive descent over the tokens. After an error every token reads as the end, so all loops stop.
class ExpressionParser {
 public:
  ExpressionParser(std::span<const Token> tokens, SyntaxTree& tree)
      : m_token(tokens.data()), m_end(&tokens.back()), m_tree(tree) {}

 protected:
  // Counts one level of recursion, and fails where a crafted file would overflow the stack.
  class Nesting {
   public:
    explicit Nesting(ExpressionParser& parser);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --m_parser.m_depth; }

   private:
    ExpressionParser& m_parser;
  };

  const Token& token(size_t ahead = 0) const {
    return *(static_cast<size_t>(m_end - m_token) > ahead ? m_token + ahead : m_end);
  }
  const Token& advance() { return m_token == m_end ? *m_end : *m_token++; }
  [[gnu::always_inline]] bool at(std::string_view text) const {
    return m_token->text.size() == text.size() &&
           std::memcmp(m_token->text.data(), text.data(), text.size()) == 0 &&
           m_token->kind != TokenKind::body;
  }
  bool at_line_end() const { return m_token->kind == TokenKind::line || m_token->kind == TokenKind::end; }
  // Inline, so that comparing with a literal costs no call.
  [[gnu::always_inline]] bool take(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }
  [[gnu::always_inline]] void expect(std::string_view text) {
    if (!take(text)) fail_for_lack();
  }
  std::string_view expect_name();
  void fail();
  // What is lacking at the end of a line is that line's fault.
  void fail_for_lack();
  void note(Feature feature);
  [[gnu::always_inline]] Node* make(NodeKind kind, std::string_view text = {}) {
    return m_tree.make(kind, m_token->line, text);
  }

  Node* expression();
  // One expression, or several as a tuple without brackets.
  Node* expression_list();
  // The target of a `for`, which stops before `in`.
  Node* target_list();
  // After the `(`, up to and with the `)`.
  void arguments(Node* call);
  bool starts_expression() const;
  // Up to `close`, which is ")" or a lambda's ":". Gives a signature.
  Node* parameters(std::string_view close);
  // Fails unless it can be assigned to.
  Node* as_target(Node* node);
  SyntaxTree& tree() { return m_tree; }

 private:
  Node* parameter(NodeKind kind, Node* annotations);
  Node* lambda();
  Node* yield();
  Node* strings();
  Node* number();
  bool at_await() const;
  bool at_comprehension() const { return at("for") || (at("async") && token(1).text == "for"); }
  std::string_view relation();
  Node* logical(std::string_view connective);
  Node* comparison();
  Node* binary(int least_precedence);
  Node* unary();
  Node* postfix();
  Node* atom();
  Node* index();
  Node* bracketed(std::string_view close);
  Node* comprehension(Node* element, std::string_view bracket);
  void check_name(std::string_view name);
  Node* list_of(Node* (ExpressionParser::*element)());
  Node* target() { return binary(1); }

  const Token* m_token;
  const Token* m_end;
  SyntaxTree& m_tree;
  Node* m_first_operand = nullptr;  // read ahead, and waiting for unary() to take it
  int m_depth = 0;
};

}  // namespace stackmend::python
