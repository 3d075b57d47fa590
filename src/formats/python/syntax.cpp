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
    while (token().kind == TokenKind::line) statement(block);
    if (token().kind != TokenKind::end) fail();
    return block;
  }

  Node* signature() {
    Node* parameters = make(NodeKind::sequence);
    Node* annotations = make(NodeKind::sequence);
    advance();
    skip_type_parameters();
    expect("(");
    while (!at(")") && !at_line_end()) {
      if (!take("*") && !take("**")) take("/");
      if (at("(")) {
        expression();  // Python 2 unpacks tuples here
      } else if (token().kind == TokenKind::name) {
        parameters->add(make(NodeKind::parameter, advance().text));
      }
      if (take(":")) annotations->add(expression());
      if (take("=")) (parameters->last != nullptr ? parameters->last : annotations)->add(expression());
      if (!take(",")) break;
    }
    expect(")");
    if (take("->")) annotations->add(expression());
    return make(NodeKind::signature)->add(parameters)->add(annotations);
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
    if (!at_line_end()) simple_statements(block);
    while (token().kind == TokenKind::line && indentation() > indent) statement(block);
    return block;
  }

  void statement(Node* block) {
    const Nesting nesting(*this);
    const size_t indent = indentation();
    advance();
    if (at("async") && is_one_of(token(1).text, {"def", "for", "with"})) advance();
    if (at("@") || at("def") || at("class")) {
      block->add(definition(indent));
    } else if (take("if")) {
      block->add(if_statement(indent));
    } else if (take("for")) {
      Node* loop = make(NodeKind::for_loop)->add(target_list());
      expect("in");
      loop->add(expression_list());
      block->add(loop_bodies(loop, indent));
    } else if (take("while")) {
      Node* loop = make(NodeKind::maybe)->add(make(NodeKind::block)->add(expression()));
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
      take("*");
      handler->add(at(":") ? make(NodeKind::name, "BaseException") : expression_list());
      if (take("as")) handler->text = expect_name();
      result->add(handler->add(suite(indent)));
    }
    for (const std::string_view clause : {"else", "finally"}) {
      if (take_clause(indent, clause)) result->add(suite(indent, clause));
    }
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
    const bool bracketed_items = at("(") && token(distance_to("as", 1)).text == "as";
    if (bracketed_items) advance();
    do {
      Node* item = make(NodeKind::with_item)->add(expression());
      result->add(take("as") ? item->add(expression()) : item);
    } while (take(",") && !at(")"));
    if (bracketed_items) expect(")");
    return result->add(suite(indent));
  }

  // `match` and `case` are ordinary names unless a colon ends their clause.
  bool line_opens_block() const {
    const size_t colon = distance_to(":", 0);
    return colon > 1 && token(colon).text == ":" && !is_one_of(token(1).text, {"=", "."}) &&
           (at("case") || token(colon + 1).kind == TokenKind::line);
  }

  Node* match_clause(size_t indent) {
    for (size_t pattern = distance_to(":", 0); pattern > 0; --pattern) advance();
    return make(NodeKind::maybe)->add(suite(indent));
  }

  void skip_type_parameters() {
    if (!at("[")) return;
    for (size_t length = distance_to("]", 1) + 1; length > 0; --length) advance();
  }

  Node* definition(size_t indent) {
    Node* evaluated = make(NodeKind::sequence);
    while (take("@")) {
      evaluated->add(expression());
      if (token().kind != TokenKind::line) fail();
      advance();
    }
    take("async");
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
      advance();
      return make(NodeKind::maybe)->add(make(NodeKind::block)->add(simple_statement()));
    }
    if (at("import")) return import_statement();
    if (at("from")) return from_import();
    if (is_one_of(token().text, {"raise", "return", "del", "assert", "break", "continue"})) {
      Node* result = make(NodeKind::keyword_statement, advance().text);
      if (starts_expression()) result->add(result->text == "assert" ? expression() : expression_list());
      return skip_statement(result);
    }
    if (at("exec") && token(1).text != "=") return skip_statement(make(NodeKind::keyword_statement, "exec"));
    if (is_one_of(token().text, {"pass", "global", "nonlocal"}) || (at("print") && token(1).text != "=")) {
      return skip_statement(make(NodeKind::opaque));
    }
    if (at("type") && token(1).kind == TokenKind::name && is_one_of(token(2).text, {"=", "["})) {
      advance();
      Node* alias = make(NodeKind::assignment)->add(make(NodeKind::name, advance().text));
      return skip_statement(alias->add(make(NodeKind::opaque)));
    }
    return assignment();
  }

  Node* assignment() {
    Node* first = expression_list();
    if (take(":")) {
      Node* result = make(NodeKind::annotated)->add(first)->add(expression());
      return take("=") ? result->add(expression_list()) : result;
    }
    if (at("=")) {
      Node* result = make(NodeKind::assignment)->add(first);
      while (take("=")) result->add(expression_list());
      return result;
    }
    if (token().kind != TokenKind::symbol || !token().text.ends_with('=')) return first;
    const std::string_view operation = advance().text;
    Node* result = make(NodeKind::augmented, operation.substr(0, operation.size() - 1))->add(first);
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
      advance();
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
    return result;
  }
};

SyntaxTree parse_with(Node* (StatementParser::*rule)(), std::string_view source, uint32_t first_line) {
  thread_local std::vector<Token> buffer;
  Tokens tokens = tokenise(source, first_line, buffer);
  SyntaxTree tree{.members = std::move(tokens.members),
                  .source = source,
                  .brackets = std::move(tokens.brackets),
                  .global_names = std::move(tokens.global_names),
                  .inner_imports = std::move(tokens.inner_imports),
                  .error_line = tokens.error_line};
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

std::string_view string_contents(std::string_view literal) {
  while (!literal.empty() && literal[0] != '"' && literal[0] != '\'') literal.remove_prefix(1);
  const size_t quotes = literal.size() >= 6 && literal[1] == literal[0] && literal[2] == literal[0] ? 3 : 1;
  return literal.size() < 2 * quotes ? std::string_view()
                                     : literal.substr(quotes, literal.size() - 2 * quotes);
}

}  // namespace stackmend::python
