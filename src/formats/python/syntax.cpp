#include "formats/python/syntax.h"

#include "base/text.h"
#include "formats/python/expression_parser.h"

namespace stackmend::python {
namespace {

class StatementParser : ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  Node* file() {
    Node* block = make(NodeKind::block);
    if (token().kind == TokenKind::line) {
      tree().starts_indented = indentation() > 0;
      statements(block);
    }
    if (token().kind != TokenKind::end) fail();
    return block;
  }

  Node* signature() {
    advance();
    skip_type_parameters();
    expect("(");
    Node* result = parameters(")");
    if (take("->")) {
      note(Feature::annotation);
      result->last->add(make(NodeKind::keyword, "return")->add(expression()));
    }
    if (!at_line_end()) fail();
    return result;
  }

  Node* field() {
    advance();
    Node* value = expression_list();
    // A generator needs no brackets of its own here before Python 3.12.
    if (!at_line_end() && !at("for")) fail();
    return value;
  }

 private:
  // Python 2 lets a tab stand for up to eight spaces.
  size_t indentation() const {
    const std::string_view margin = token().text;
    if (is_one_of(margin, {"", "    ", "        "})) return margin.size();
    size_t width = 0;
    for (const char c : margin) width = c == '\t' ? (width / 8 + 1) * 8 : c == ' ' ? width + 1 : 0;
    return width;
  }

  // Takes the start of a clause such as `else` that continues the statement at this indentation.
  bool take_clause(size_t indent, std::string_view keyword) {
    if (token().kind != TokenKind::line || token(1).text != keyword || indentation() != indent) return false;
    advance();
    advance();
    return true;
  }

  Node* suite(size_t indent, std::string_view label = {}) {
    expect(":");
    Node* block = make(NodeKind::block, label);
    if (!at_line_end()) {
      simple_statements(block);
    } else if (token().kind == TokenKind::line && indentation() > indent) {
      statements(block);
    } else {
      fail();
    }
    return block;
  }

  // Those at the indentation of the first.
  void statements(Node* block) {
    const size_t indent = indentation();
    const size_t characters = margin_length();
    while (token().kind == TokenKind::line && indentation() == indent) {
      if (margin_length() != characters) note(Feature::mixed_tabs);
      statement(block);
    }
    if (token().kind == TokenKind::line && indentation() > indent) fail();
  }

  size_t margin_length() const { return token().text.size() - (token().text.find_last_of("\f\r") + 1); }

  void statement(Node* block) {
    const Nesting nesting(*this);
    const size_t indent = indentation();
    advance();
    if (at("async") && is_one_of(token(1).text, {"for", "with"})) advance();
    if (at("@") || at("def") || at("class") || (at("async") && token(1).text == "def")) {
      block->add(definition(indent));
    } else if (take("if")) {
      block->add(if_statement(indent));
    } else if (take("for")) {
      Node* loop = make(NodeKind::for_loop)->add(target_list());
      expect("in");
      loop->add(expression_list());
      block->add(loop_bodies(loop, indent));
    } else if (take("while")) {
      Node* loop = make(NodeKind::maybe, "while")->add(make(NodeKind::block)->add(expression()));
      block->add(loop_bodies(loop, indent));
    } else if (take("try")) {
      block->add(try_statement(indent));
    } else if (take("with")) {
      block->add(with_statement(indent));
    } else if ((at("match") || at("case")) && line_opens_block()) {
      block->add(match_clause(indent));
    } else {
      simple_statements(block);
    }
  }

  Node* loop_bodies(Node* loop, size_t indent) {
    loop->add(suite(indent));
    return take_clause(indent, "else") ? loop->add(suite(indent)) : loop;
  }

  Node* if_statement(size_t indent) {
    const Nesting nesting(*this);
    Node* result = make(NodeKind::if_statement)->add(expression());
    result->add(suite(indent));
    if (take_clause(indent, "elif")) return result->add(make(NodeKind::block)->add(if_statement(indent)));
    return take_clause(indent, "else") ? result->add(suite(indent)) : result;
  }

  Node* try_statement(size_t indent) {
    Node* result = make(NodeKind::try_statement);
    result->add(suite(indent));
    while (take_clause(indent, "except")) {
      Node* handler = make(NodeKind::handler);
      if (take("*")) note(Feature::except_star);
      handler->add(at(":") ? make(NodeKind::name, "BaseException") : expression_list());
      if (handler->first->kind == NodeKind::sequence && handler->first->text.empty())
        note(Feature::except_comma);
      if (take("as")) handler->text = expect_name();
      result->add(handler->add(suite(indent)));
    }
    for (const std::string_view clause : {"else", "finally"}) {
      if (take_clause(indent, clause)) result->add(suite(indent, clause));
    }
    if (result->first == result->last) fail();
    return result;
  }

  // How far ahead the first `wanted` outside brackets is, or the end of the line.
  size_t distance_to(std::string_view wanted, int at_depth) const {
    size_t ahead = 0;
    for (int depth = 0; token(ahead).kind != TokenKind::line && token(ahead).kind != TokenKind::end;
         ++ahead) {
      const std::string_view text = token(ahead).text;
      if (depth == at_depth && text == wanted) break;
      depth += is_one_of(text, {"(", "[", "{"}) - is_one_of(text, {")", "]", "}"});
    }
    return ahead;
  }

  Node* with_statement(size_t indent) {
    Node* result = make(NodeKind::with_statement);
    const bool bracketed_items =
        at("(") && token(distance_to("as", 1)).text == "as" && distance_to("as", 1) < distance_to(")", 1);
    if (bracketed_items) {
      note(Feature::bracketed_with);
      advance();
    }
    do {
      Node* item = make(NodeKind::with_item)->add(expression());
      result->add(take("as") ? item->add(as_target(expression())) : item);
    } while (take(",") && !at(")"));
    if (bracketed_items) expect(")");
    return result->add(suite(indent));
  }

  // `match` and `case` are ordinary names unless a colon ends their clause.
  bool line_opens_block() const {
    const size_t colon = distance_to(":", 0);
    return colon > 1 && token(colon).text == ":" && token(1).text != "=" &&
           (token(1).text != "." || token(2).text == ".") &&
           (at("case") || token(colon + 1).kind == TokenKind::line);
  }

  Node* match_clause(size_t indent) {
    note(Feature::match);
    Node* result = make(NodeKind::maybe, advance().text);
    Node* head = make(NodeKind::block);
    if (result->text == "match") {
      head->add(expression_list());
    } else {
      pattern(head);
    }
    result->add(head);
    return result->add(suite(indent));
  }

  // Gives an assignment for each name that the pattern binds, and its guard.
  void pattern(Node* head) {
    bool after_dot = false;
    for (size_t left = std::min(distance_to(":", 0), distance_to("if", 0)); left > 0; --left) {
      const Token& word = advance();
      const bool binds = word.kind == TokenKind::name && !after_dot && !at("(") && !at(".") && !at("=") &&
                         !is_one_of(word.text, {"as", "True", "False", "None", "_"});
      if (binds)
        head->add(
            make(NodeKind::assignment)->add(make(NodeKind::name, word.text))->add(make(NodeKind::opaque)));
      after_dot = word.text == ".";
    }
    if (take("if")) head->add(expression());
  }

  void skip_type_parameters() {
    if (!at("[")) return;
    note(Feature::type_parameters);
    if (distance_to("=", 1) < distance_to("]", 1)) note(Feature::type_parameter_default);
    for (size_t length = distance_to("]", 1) + 1; length > 0; --length) advance();
  }

  Node* definition(size_t indent) {
    Node* evaluated = make(NodeKind::sequence);
    while (take("@")) {
      evaluated->add(expression());
      if (token().kind != TokenKind::line) fail();
      advance();
    }
    if (take("async")) {
      note(Feature::async_def);
      evaluated->text = "async";
    }
    const bool is_class = take("class");
    if (!is_class) expect("def");
    Node* result = make(is_class ? NodeKind::class_def : NodeKind::function)->add(evaluated);
    result->text = expect_name();
    if (!is_class) {
      result->add(unparsed(TokenKind::signature, NodeKind::signature));
      return result->add(unparsed(TokenKind::body, NodeKind::body));
    }
    skip_type_parameters();
    if (take("(")) arguments(evaluated);
    if (token(1).kind == TokenKind::body && take(":"))
      return result->add(unparsed(TokenKind::body, NodeKind::body));
    return result->add(suite(indent));
  }

  Node* unparsed(TokenKind wanted, NodeKind kind) {
    if (token().kind != wanted) fail();
    Node* result = make(kind, token().text);
    advance();
    return result;
  }

  void simple_statements(Node* block) {
    do {
      block->add(simple_statement());
    } while (take(";") && !at_line_end());
    if (!at_line_end()) fail();
  }

  Node* skip_statement(Node* result) {
    while (!at_line_end() && !at(";")) advance();
    return result;
  }

  Node* simple_statement() {
    if (token().kind != TokenKind::name) return assignment();
    // A lazy import (Python 3.15) binds its names and runs nothing.
    if (at("lazy") && is_one_of(token(1).text, {"import", "from"})) {
      note(Feature::lazy_import);
      advance();
      return make(NodeKind::maybe, "lazy")->add(make(NodeKind::block)->add(simple_statement()));
    }
    if (at("import")) return import_statement();
    if (at("from")) return from_import();
    if (is_one_of(token().text, {"raise", "return", "del", "assert", "break", "continue"}))
      return keyword_statement();
    if (take("pass")) return make(NodeKind::opaque);
    if (at("global") || (at("nonlocal") && token(1).kind == TokenKind::name)) return declaration();
    if ((at("print") || at("exec")) && is_old_statement()) return old_statement();
    if (at("type") && token(1).kind == TokenKind::name && is_one_of(token(2).text, {"=", "["})) {
      note(Feature::type_parameters);
      advance();
      Node* alias = make(NodeKind::assignment)->add(make(NodeKind::name, advance().text));
      return skip_statement(alias->add(make(NodeKind::opaque)));
    }
    // What it runs may bind any name.
    if (at("exec") && token(1).text == "(")
      return make(NodeKind::keyword_statement, "exec")->add(assignment());
    return assignment();
  }

  Node* keyword_statement() {
    Node* result = make(NodeKind::keyword_statement, token().text);
    advance();
    if (result->text == "return") return starts_expression() ? result->add(expression_list()) : result;
    if (result->text == "del") return result->add(as_target(expression_list()));
    if (result->text == "assert") {
      result->add(expression());
      return take(",") ? result->add(expression()) : result;
    }
    if (result->text != "raise" || !starts_expression()) return result;
    result->add(expression());
    if (take("from")) {
      note(Feature::raise_from);
      result->add(expression());
    }
    while (take(",")) {
      note(Feature::raise_comma);
      expression();
    }
    return result;
  }

  Node* declaration() {
    if (at("nonlocal")) note(Feature::nonlocal);
    Node* result = make(NodeKind::declaration, advance().text);
    do {
      result->add(make(NodeKind::name, expect_name()));
    } while (take(","));
    return result;
  }

  // `print >>file, text` and `print (a), b` are expressions to Python 3.
  bool is_old_statement() const {
    const Token& next = token(1);
    if (next.kind == TokenKind::name)
      return !is_one_of(next.text, {"if", "in", "is", "and", "or"}) &&
             !(next.text == "not" && token(2).text == "in");
    return next.kind == TokenKind::string || next.kind == TokenKind::number ||
           (next.kind == TokenKind::symbol && is_one_of(next.text, {"{", "`"}));
  }

  Node* old_statement() {
    note(at("print") ? Feature::print_statement : Feature::exec_statement);
    if (take("exec")) return skip_statement(make(NodeKind::keyword_statement, "exec"));
    advance();
    return expression_list();
  }

  Node* assignment() {
    Node* first = expression_list();
    if (take(":")) {
      note(Feature::variable_annotation);
      Node* result = make(NodeKind::annotated)->add(as_target(first))->add(expression());
      return take("=") ? result->add(expression_list()) : result;
    }
    if (at("=")) {
      Node* result = make(NodeKind::assignment)->add(first);
      while (take("=")) {
        as_target(result->last);
        result->add(expression_list());
      }
      return result;
    }
    if (token().kind != TokenKind::symbol || !token().text.ends_with('=')) return first;
    const std::string_view operation = advance().text;
    Node* result =
        make(NodeKind::augmented, operation.substr(0, operation.size() - 1))->add(as_target(first));
    return result->add(expression_list());
  }

  // The source from the first dot or name to the last.
  std::string_view dotted_name() {
    const char* start = token().text.data();
    const char* end = start;
    for (bool after_name = false;
         at(".") || (!after_name && token().kind == TokenKind::name && !at("import"));) {
      after_name = !at(".");
      end = token().text.data() + token().text.size();
      after_name ? void(expect_name()) : void(advance());
    }
    if (end == start) fail();
    return {start, static_cast<size_t>(end - start)};
  }

  Node* aliases(Node* result) {
    do {
      Node* alias = make(NodeKind::alias);
      alias->text = take("*") ? "*" : dotted_name();
      if (take("as")) alias->add(make(NodeKind::name, expect_name()));
      result->add(alias);
    } while (take(",") && !at(")"));
    return result;
  }

  Node* import_statement() {
    Node* result = make(NodeKind::import);
    advance();
    return aliases(result);
  }

  Node* from_import() {
    Node* result = make(NodeKind::from_import);
    advance();
    result->text = dotted_name();
    expect("import");
    const bool bracketed_names = take("(");
    aliases(result);
    if (bracketed_names) expect(")");
    for (const Node& alias : *result) {
      if (alias.text == "annotations" && result->text == "__future__")
        note_use(tree().features, {Feature::postponed_annotations, alias.line});
    }
    return result;
  }
};

SyntaxTree parse_with(Node* (StatementParser::*rule)(), std::string_view source, uint32_t first_line,
                      Bracketed bracketed = Bracketed::no) {
  thread_local std::vector<Token> buffer;
  Tokens tokens = tokenise(source, first_line, buffer, bracketed);
  SyntaxTree tree{.members = std::move(tokens.members),
                  .source = source,
                  .brackets = std::move(tokens.brackets),
                  .global_names = std::move(tokens.global_names),
                  .inner_imports = std::move(tokens.inner_imports),
                  .error_line = tokens.error_line,
                  .may_hold_python_2 = tokens.may_hold_python_2};
  if (tree.error_line == 0) tree.root = (StatementParser(tokens.tokens, tree).*rule)();
  return tree;
}

}  // namespace

void NodeStore::add_block() {
  constexpr size_t k_nodes = 64;
  m_next = m_blocks.emplace_back(new Room[k_nodes]).get();
  m_end = m_next + k_nodes;
}

SyntaxTree parse(std::string_view source, uint32_t first_line) {
  SyntaxTree tree = parse_with(&StatementParser::file, source, first_line);
  if (tree.error_line != 0) tree.root = tree.make(NodeKind::block);
  return tree;
}

SyntaxTree parse_signature(std::string_view source, uint32_t first_line) {
  SyntaxTree tree = parse_with(&StatementParser::signature, source, first_line);
  if (tree.error_line != 0)
    tree.root = tree.make(NodeKind::signature)
                    ->add(tree.make(NodeKind::sequence))
                    ->add(tree.make(NodeKind::sequence));
  return tree;
}

SyntaxTree parse_field(std::string_view source, uint32_t first_line) {
  SyntaxTree tree = parse_with(&StatementParser::field, source, first_line, Bracketed::yes);
  if (tree.error_line != 0) tree.root = tree.make(NodeKind::opaque);
  return tree;
}

bool is_unfinished(std::string_view source) {
  std::vector<Token> buffer;
  return tokenise(source, 1, buffer).error_line != 0;
}

std::string_view string_contents(std::string_view literal) {
  while (!literal.empty() && literal[0] != '"' && literal[0] != '\'') literal.remove_prefix(1);
  const size_t quotes = literal.size() >= 6 && literal[1] == literal[0] && literal[2] == literal[0] ? 3 : 1;
  return literal.size() < 2 * quotes ? std::string_view()
                                     : literal.substr(quotes, literal.size() - 2 * quotes);
}

}  // namespace stackmend::python
