#include "formats/python/expression_parser.h"

#include <utility>

#include "base/text.h"

namespace stackmend::python {
namespace {

// 0 for anything that is no arithmetic or bitwise operator.
int precedence_of(const Token& token) {
  if (token.kind != TokenKind::symbol || token.text.ends_with('=')) return 0;
  switch (token.text[0]) {
    case '|':
      return 1;
    case '^':
      return 2;
    case '&':
      return 3;
    case '<':
    case '>':
      return token.text == "<<" || token.text == ">>" ? 4 : 0;
    case '+':
    case '-':
      return token.text.size() == 1 ? 5 : 0;
    case '*':
    case '/':
    case '%':
    case '@':
      return token.text == "**" ? 7 : 6;
    default:
      return 0;
  }
}

}  // namespace

ExpressionParser::Nesting::Nesting(ExpressionParser& parser) : m_parser(parser) {
  constexpr int k_deepest = 400;
  if (++parser.m_depth > k_deepest) parser.fail();
}

std::string_view ExpressionParser::expect_name() {
  if (token().kind != TokenKind::name) fail();
  return advance().text;
}

void ExpressionParser::fail() {
  if (m_tree.error_line == 0) m_tree.error_line = token().line;
  m_token = m_end;
}

bool ExpressionParser::starts_expression() const {
  if (token().kind == TokenKind::name) return !at("in") && !at("for");
  if (token().kind == TokenKind::symbol)
    return is_one_of(token().text, {"(", "[", "{", "-", "+", "~", "*", "`", "."});
  return token().kind == TokenKind::number || token().kind == TokenKind::string ||
         token().kind == TokenKind::table;
}

Node* ExpressionParser::list_of(Node* (ExpressionParser::*element)()) {
  Node* first = (this->*element)();
  if (!at(",")) return first;
  Node* tuple = make(NodeKind::sequence)->add(first);
  while (take(",") && starts_expression()) tuple->add((this->*element)());
  return tuple;
}

Node* ExpressionParser::expression_list() { return list_of(&ExpressionParser::expression); }

Node* ExpressionParser::target_list() { return list_of(&ExpressionParser::target); }

Node* ExpressionParser::expression() {
  const Nesting nesting(*this);
  if (take("lambda")) return lambda();
  if (take("yield")) {
    take("from");
    return starts_expression() ? make(NodeKind::opaque)->add(expression_list()) : make(NodeKind::opaque);
  }
  if (token().kind == TokenKind::name && token(1).text == ":=") {
    Node* walrus = make(NodeKind::walrus, advance().text);
    advance();
    m_tree.walrus_names.push_back(walrus->text);
    return walrus->add(expression());
  }
  // Most expressions are one operand, and need not descend through every precedence.
  if (token().kind == TokenKind::symbol ? at("(") || at("[") || at("{") : !at("not") && !at("await")) {
    Node* operand = postfix();
    if (at_line_end() || at(",") || at(")") || at("]") || at("}") || at("=") || at(":")) return operand;
    m_first_operand = operand;
  }
  Node* value = logical("or");
  if (!take("if")) return value;
  Node* conditional = make(NodeKind::conditional)->add(value)->add(logical("or"));
  expect("else");
  return conditional->add(expression());
}

Node* ExpressionParser::lambda() {
  while (!at_line_end() && !take(":")) {
    if (take("=")) {
      expression();
    } else {
      advance();
    }
  }
  expression();
  return make(NodeKind::opaque, "lambda");
}

Node* ExpressionParser::logical(std::string_view connective) {
  const auto operand = [&] { return connective == "or" ? logical("and") : comparison(); };
  Node* first = operand();
  if (!at(connective)) return first;
  Node* chain = make(NodeKind::logical, connective)->add(first);
  while (take(connective)) chain->add(operand());
  return chain;
}

Node* ExpressionParser::comparison() {
  const Nesting nesting(*this);
  if (m_first_operand == nullptr && take("not")) return make(NodeKind::unary, "not")->add(comparison());
  Node* left = binary(1);
  for (int links = 0; is_one_of(token().text, {"==", "!=", "<", ">", "<=", ">=", "<>", "in", "is", "not"});
       ++links) {
    std::string_view relation = advance().text;
    if (relation == "not") expect("in");
    if (relation == "is" && take("not")) relation = "is not";
    // `a < b < c` is rare enough to be left undecided.
    left = make(links == 0 ? NodeKind::binary : NodeKind::opaque, relation)->add(left)->add(binary(1));
  }
  return left;
}

Node* ExpressionParser::binary(int least_precedence) {
  Node* left = unary();
  for (int precedence = 0; (precedence = precedence_of(token())) >= least_precedence;) {
    Node* operation = make(NodeKind::binary, advance().text);
    left = operation->add(left)->add(binary(precedence + 1));
  }
  return left;
}

Node* ExpressionParser::unary() {
  if (m_first_operand != nullptr) return std::exchange(m_first_operand, nullptr);
  const Nesting nesting(*this);
  const bool is_prefix = token().kind == TokenKind::symbol
                             ? is_one_of(token().text, {"-", "+", "~", "*", "**"})
                             : at("await") && token(1).kind == TokenKind::name;
  if (!is_prefix) return postfix();
  Node* operation = make(NodeKind::unary, advance().text);
  return operation->add(unary());
}

Node* ExpressionParser::postfix() {
  Node* value = atom();
  while (token().kind == TokenKind::symbol) {
    if (take(".")) {
      Node* attribute = make(NodeKind::attribute);
      attribute->text = expect_name();
      value = attribute->add(value);
    } else if (at("(")) {
      Node* call = make(NodeKind::call, token().text)->add(value);
      advance();
      arguments(value = call);
    } else if (take("[")) {
      value = make(NodeKind::subscript)->add(value)->add(index());
      while (take(",") && !at("]")) value->add(index());
      expect("]");
    } else {
      break;
    }
  }
  return value;
}

Node* ExpressionParser::index() {
  const auto bound = [&] { return starts_expression() ? expression() : make(NodeKind::opaque); };
  Node* lower_bound = bound();
  if (!take(":")) return lower_bound;
  Node* slice = make(NodeKind::slice)->add(lower_bound)->add(bound());
  if (take(":")) slice->add(bound())->kind = NodeKind::opaque;
  return slice;
}

void ExpressionParser::arguments(Node* call) {
  while (!at(")") && !at_line_end()) {
    if (token().kind == TokenKind::name && token(1).text == "=") {
      Node* keyword = make(NodeKind::keyword, advance().text);
      advance();
      call->add(keyword->add(expression()));
    } else {
      call->add(comprehension(expression()));
    }
    if (!take(",")) break;
  }
  expect(")");
}

Node* ExpressionParser::comprehension(Node* element) {
  if (!at("for") && !at("async")) return element;
  Node* result = make(NodeKind::comprehension)->add(element);
  for (int clauses = 0; at("for") || at("async") || at("if"); ++clauses) {
    if (clauses > 0) result->kind = NodeKind::opaque;
    if (take("if")) {
      result->add(logical("or"));
      continue;
    }
    take("async");
    expect("for");
    result->add(target_list());
    expect("in");
    result->add(logical("or"));
    // Python 2 takes a tuple without brackets here.
    while (at(",") && token(1).text != ")" && token(1).text != "]" && take(",")) logical("or");
  }
  return result;
}

Node* ExpressionParser::bracketed(std::string_view close) {
  Node* result =
      make(close == "}" && token(1).text == close ? NodeKind::dictionary : NodeKind::sequence, token().text);
  advance();
  bool has_comma = false;
  while (!at(close) && !at_line_end()) {
    Node* element = expression();
    Node* value = close == "}" && take(":") ? expression() : nullptr;
    if (at("for") || at("async")) {
      result = comprehension(element);
      result->text = value != nullptr ? "{" : "";
      break;
    }
    result->add(element);
    if (value != nullptr || (element->kind == NodeKind::unary && element->text == "**")) {
      result->add(value != nullptr ? value : make(NodeKind::opaque))->kind = NodeKind::dictionary;
    }
    if (!take(",")) break;
    has_comma = true;
  }
  expect(close);
  const bool only_groups =
      close == ")" && result->kind == NodeKind::sequence && !has_comma && result->first != nullptr;
  return only_groups ? result->first : result;
}

Node* ExpressionParser::atom() {
  if (token().kind == TokenKind::name || token().kind == TokenKind::number) {
    Node* word = make(token().kind == TokenKind::name ? NodeKind::name : NodeKind::number, token().text);
    advance();
    return word;
  }
  if (token().kind == TokenKind::string) {
    Node* text = make(NodeKind::string, advance().text);
    while (token().kind == TokenKind::string) text->add(make(NodeKind::string, advance().text));
    return text;
  }
  if (token().kind == TokenKind::table) {
    Node* table = make(NodeKind::table, token().text);
    advance();
    return table;
  }
  if (at("(")) return bracketed(")");
  if (at("[")) return bracketed("]");
  if (at("{")) return bracketed("}");
  if (take("`")) {
    expression_list();
    expect("`");
  } else if (!take(".") || !take(".") || !take(".")) {
    fail();
  }
  return make(NodeKind::opaque, "...");
}

}  // namespace stackmend::python
