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

// Reserved in every Python. Every name is asked this.
bool is_keyword(std::string_view word) {
  switch (word.size()) {
    case 2:
      return is_one_of(word, {"as", "if", "in", "is", "or"});
    case 3:
      return is_one_of(word, {"and", "def", "del", "for", "not", "try"});
    case 4:
      return is_one_of(word, {"elif", "else", "from", "pass", "with"});
    case 5:
      return is_one_of(word, {"break", "class", "raise", "while", "yield"});
    case 6:
      return is_one_of(word, {"assert", "except", "global", "import", "lambda", "return"});
    default:
      return word == "finally" || word == "continue";
  }
}

bool is_constant(std::string_view word) { return is_one_of(word, {"True", "False", "None"}); }

bool is_starred(const Node& node) { return node.kind == NodeKind::unary && node.text.starts_with('*'); }

}  // namespace

ExpressionParser::Nesting::Nesting(ExpressionParser& parser) : m_parser(parser) {
  constexpr int k_deepest = 700;
  if (++parser.m_depth <= k_deepest) return;
  parser.m_tree.is_too_deep |= parser.m_tree.error_line == 0;
  parser.fail();
}

void ExpressionParser::note(Feature feature) { note_use(m_tree.features, {feature, token().line}); }

void ExpressionParser::check_name(std::string_view name) {
  if (name[0] < 'a') return;
  if (is_keyword(name)) fail();
  if (name == "async" || name == "await") note(Feature::async_as_name);
}

std::string_view ExpressionParser::expect_name() {
  if (token().kind != TokenKind::name) {
    fail();
  } else if (is_constant(token().text)) {
    note(Feature::constant_as_name);
  } else {
    check_name(token().text);
  }
  return advance().text;
}

Node* ExpressionParser::as_target(Node* node) {
  if (node->kind == NodeKind::sequence && node->text != "{") {
    for (Node* element = node->first; element != nullptr; element = element->next) as_target(element);
  } else if (node->kind == NodeKind::unary && node->text == "*") {
    note(Feature::starred_target);
  } else if (node->kind == NodeKind::name) {
    if (is_constant(node->text)) note(Feature::constant_as_name);
  } else if (node->kind != NodeKind::attribute && node->kind != NodeKind::subscript &&
             node->kind != NodeKind::table) {
    if (m_tree.error_line == 0) m_tree.error_line = node->line;
    fail();
  }
  return node;
}

void ExpressionParser::fail() {
  if (m_tree.error_line == 0) m_tree.error_line = token().line;
  m_token = m_end;
}

void ExpressionParser::fail_for_lack() {
  if (m_tree.error_line == 0 && token().kind == TokenKind::line) m_tree.error_line = (m_token - 1)->line;
  fail();
}

bool ExpressionParser::starts_expression() const {
  if (token().kind == TokenKind::name)
    return !is_keyword(token().text) || at("not") || at("lambda") || at("yield");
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

Node* ExpressionParser::target_list() { return as_target(list_of(&ExpressionParser::target)); }

Node* ExpressionParser::expression() {
  const Nesting nesting(*this);
  if (take("lambda")) return lambda();
  if (take("yield")) return yield();
  if (token().kind == TokenKind::name && token(1).text == ":=") {
    note(Feature::walrus);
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

Node* ExpressionParser::yield() {
  Node* result = make(NodeKind::yield);
  if (take("from")) note(Feature::yield_from);
  return starts_expression() ? result->add(expression_list()) : result;
}

Node* ExpressionParser::parameter(NodeKind kind, Node* annotations) {
  Node* result = make(kind);
  if (at("(")) {
    note(Feature::tuple_parameter);
    atom();
  } else {
    result->text = expect_name();
  }
  if (annotations != nullptr && take(":")) {
    note(Feature::annotation);
    annotations->add(make(NodeKind::keyword, result->text)->add(expression()));
  }
  return take("=") ? result->add(expression()) : result;
}

Node* ExpressionParser::parameters(std::string_view close) {
  Node* list = make(NodeKind::sequence);
  Node* annotations = make(NodeKind::sequence);
  Node* annotated = close == ")" ? annotations : nullptr;
  NodeKind plain = NodeKind::parameter;
  bool has_default = false;
  while (!at(close) && !at_line_end()) {
    if (take("/")) {
      note(Feature::positional_only);
      for (Node* each = list->first; each != nullptr; each = each->next)
        each->kind = NodeKind::positional_parameter;
    } else if (take("**")) {
      list->add(parameter(NodeKind::double_star_parameter, annotated));
    } else if (take("*")) {
      if (!at(",")) list->add(parameter(NodeKind::star_parameter, annotated));
      plain = NodeKind::keyword_parameter;
    } else {
      if (plain == NodeKind::keyword_parameter) note(Feature::keyword_only);
      list->add(parameter(plain, annotated));
      if (plain == NodeKind::parameter && has_default && list->last->first == nullptr) fail();
      has_default = list->last->first != nullptr;
    }
    if (!take(",")) break;
  }
  expect(close);
  return make(NodeKind::signature)->add(list)->add(annotations);
}

Node* ExpressionParser::lambda() {
  Node* result = make(NodeKind::lambda)->add(parameters(":"));
  return result->add(expression());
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
  const std::string_view first = relation();
  if (first.empty()) return left;
  Node* right = binary(1);
  std::string_view next = relation();
  if (next.empty()) return make(NodeKind::binary, first)->add(left)->add(right);
  Node* chain = make(NodeKind::chain)->add(left)->add(make(NodeKind::unary, first)->add(right));
  for (; !next.empty(); next = relation()) chain->add(make(NodeKind::unary, next)->add(binary(1)));
  return chain;
}

// Takes the operator of a comparison; empty if there is none.
std::string_view ExpressionParser::relation() {
  if (!is_one_of(token().text, {"==", "!=", "<", ">", "<=", ">=", "<>", "in", "is", "not"})) return {};
  if (at("<>")) note(Feature::diamond);
  const std::string_view text = advance().text;
  if (text == "not") expect("in");
  return text == "is" && take("not") ? "is not" : text;
}

Node* ExpressionParser::binary(int least_precedence) {
  Node* left = unary();
  for (int precedence = 0; (precedence = precedence_of(token())) >= least_precedence;) {
    if (at("@")) note(Feature::matrix_product);
    Node* operation = make(NodeKind::binary, advance().text);
    left = operation->add(left)->add(binary(precedence + 1));
  }
  return left;
}

bool ExpressionParser::at_await() const {
  const Token& next = token(1);
  if (!at("await")) return false;
  if (next.kind == TokenKind::name) return !is_keyword(next.text);
  return next.kind == TokenKind::string || next.kind == TokenKind::number ||
         (next.kind == TokenKind::symbol && is_one_of(next.text, {"(", "[", "{"}));
}

Node* ExpressionParser::unary() {
  if (m_first_operand != nullptr) return std::exchange(m_first_operand, nullptr);
  const Nesting nesting(*this);
  const bool is_prefix =
      token().kind == TokenKind::symbol ? is_one_of(token().text, {"-", "+", "~", "*", "**"}) : at_await();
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
  if (!at(":") && lower_bound->kind == NodeKind::opaque && lower_bound->text.empty()) fail();
  if (is_starred(*lower_bound)) note(Feature::starred_index);
  if (!take(":")) return lower_bound;
  Node* slice = make(NodeKind::slice)->add(lower_bound)->add(bound());
  return take(":") ? slice->add(bound()) : slice;
}

void ExpressionParser::arguments(Node* call) {
  bool after_keyword = false;
  while (!at(")") && !at_line_end()) {
    if (token().kind == TokenKind::name && token(1).text == "=") {
      Node* keyword = make(NodeKind::keyword);
      keyword->text = expect_name();
      advance();
      call->add(keyword->add(expression()));
      after_keyword = true;
    } else {
      if (after_keyword && !at("*") && !at("**")) fail();
      call->add(comprehension(expression(), "("));
    }
    if (!take(",")) break;
  }
  expect(")");
}

Node* ExpressionParser::comprehension(Node* element, std::string_view bracket) {
  if (!at_comprehension()) return element;
  if (is_starred(*element)) note(Feature::starred_comprehension);
  Node* result = make(NodeKind::comprehension, bracket)->add(element);
  while (at_comprehension() || at("if")) {
    if (take("if")) {
      result->add(logical("or"));
      continue;
    }
    take("async");
    expect("for");
    Node* clause = make(NodeKind::for_clause)->add(target_list());
    expect("in");
    result->add(clause->add(logical("or")));
    while (bracket == "[" && take(",")) {
      note(Feature::bare_tuple_in_comprehension);
      if (starts_expression()) logical("or");
    }
  }
  return result;
}

Node* ExpressionParser::bracketed(std::string_view close) {
  const std::string_view open = token().text;
  Node* result =
      make(close == "}" && token(1).text == close ? NodeKind::dictionary : NodeKind::sequence, open);
  advance();
  bool has_comma = false;
  while (!at(close) && !at_line_end()) {
    Node* element = expression();
    Node* value = close == "}" && take(":") ? expression() : nullptr;
    if (at_comprehension() && !has_comma) {
      result = value != nullptr ? comprehension(make(NodeKind::sequence)->add(element)->add(value), ":")
                                : comprehension(element, open);
      break;
    }
    const bool is_entry = value != nullptr || (element->kind == NodeKind::unary && element->text == "**");
    if (has_comma && is_entry != (result->kind == NodeKind::dictionary)) fail();
    result->add(element);
    if (is_entry) result->add(value != nullptr ? value : make(NodeKind::opaque))->kind = NodeKind::dictionary;
    if (!take(",")) break;
    has_comma = true;
  }
  expect(close);
  const bool only_groups =
      close == ")" && result->kind == NodeKind::sequence && !has_comma && result->first != nullptr;
  return only_groups ? result->first : result;
}

Node* ExpressionParser::number() {
  const std::string_view text = token().text;
  const bool is_integer = text.find_first_not_of("0123456789_") == std::string_view::npos;
  if (is_integer && text[0] == '0' && text.find_first_not_of("0_") != std::string_view::npos)
    note(Feature::old_octal);
  if (text.ends_with('L') || text.ends_with('l')) note(Feature::long_literal);
  if (contains(text, "_")) note(Feature::digit_separator);
  Node* result = make(NodeKind::number, text);
  advance();
  return result;
}

Node* ExpressionParser::strings() {
  Node* first = make(NodeKind::string, token().text);
  advance();
  while (token().kind == TokenKind::string) {
    first->add(make(NodeKind::string, token().text));
    advance();
  }
  return first;
}

Node* ExpressionParser::atom() {
  if (token().kind == TokenKind::name) {
    Node* word = make(NodeKind::name, token().text);
    check_name(word->text);
    advance();
    return word;
  }
  if (token().kind == TokenKind::number) return number();
  if (token().kind == TokenKind::string) return strings();
  if (token().kind == TokenKind::table) {
    Node* table = make(NodeKind::table, token().text);
    advance();
    return table;
  }
  if (at("(")) return bracketed(")");
  if (at("[")) return bracketed("]");
  if (at("{")) return bracketed("}");
  if (take("`")) {
    note(Feature::backticks);
    expression();
    expect("`");
  } else if (!take(".") || !take(".") || !take(".")) {
    fail();
  }
  return make(NodeKind::opaque, "...");
}

}  // namespace stackmend::python
