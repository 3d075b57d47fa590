#include "formats/python/tokens.h"

#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "base/text.h"

namespace stackmend::python {

bool is_name_character(char c) { return is_word_character(c) || static_cast<unsigned char>(c) >= 0x80; }

namespace {

size_t end_of_name(std::string_view text, size_t at) {
  while (at < text.size() && is_name_character(text[at])) ++at;
  return at;
}

// The position of the first of the characters; the text's size if there is none. Every byte of every function
// passes here, so it compares sixteen at a time, in the compiler's portable vector type.
template <char... wanted>
size_t find_any(std::string_view text, size_t at) {
  using Block = signed char __attribute__((vector_size(16)));
  static_assert(std::endian::native == std::endian::little);
  for (Block block; at + sizeof block <= text.size(); at += sizeof block) {
    std::memcpy(&block, text.data() + at, sizeof block);
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(((block == wanted) | ...));
    if (low != 0) return at + std::countr_zero(low) / 8;
    if (high != 0) return at + sizeof low + std::countr_zero(high) / 8;
  }
  while (at < text.size() && ((text[at] != wanted) && ...)) ++at;
  return at;
}

size_t end_of_spaces(std::string_view text, size_t at) {
  constexpr std::string_view k_indentation = "    ";
  while (text.substr(at).starts_with(k_indentation)) at += k_indentation.size();
  return at;
}

bool looks_like_python_2(std::string_view line) {
  constexpr size_t k_shortest = 7;
  if (line.size() < k_shortest || (line[0] != 'p' && line[0] != 'e')) return false;
  if (line.starts_with("print ")) return line[6] != '(';
  return line.starts_with("except ") && line[7] != '(' && contains(before(line, ":"), ",");
}

class Tokeniser {
 public:
  Tokeniser(std::string_view source, uint32_t first_line, std::vector<Token>& buffer, Bracketed bracketed)
      : m_source(source), m_is_bracketed(bracketed == Bracketed::yes), m_line(first_line), m_buffer(buffer) {}

  Tokens run() {
    while (m_result.error_line == 0 && find_line_with_code()) logical_line();
    add(TokenKind::end, m_source.substr(m_source.size()), m_line);
    m_result.tokens = {m_buffer.data(), m_next};
    return std::move(m_result);
  }

 private:
  char peek(size_t ahead = 0) const { return m_at + ahead < m_source.size() ? m_source[m_at + ahead] : '\0'; }
  bool at_end() const { return m_at >= m_source.size(); }

  void fail(uint32_t line) {
    if (m_result.error_line == 0) m_result.error_line = line;
    m_at = m_source.size();
  }

  void grow_buffer() {
    const size_t count = m_buffer.size();
    m_buffer.resize(2 * count + 1024);
    m_next = m_buffer.data() + count;
    m_limit = m_buffer.data() + m_buffer.size();
  }

  std::string_view text_from(size_t start) const {
    return {m_source.data() + start, std::min(m_at, m_source.size()) - start};
  }

  void add(TokenKind kind, std::string_view text, uint32_t line) {
    if (m_next == m_limit) grow_buffer();
    *m_next++ = {text, line, kind};
  }

  void emit(TokenKind kind, size_t start, uint32_t line) { add(kind, text_from(start), line); }

  void note_bracket(size_t at) {
    if (at > 0 && is_name_character(m_source[at - 1])) m_result.brackets.push_back(at);
  }

  void note_global_names(std::string_view statement) {
    for (const std::string_view part : split(before(before(statement, "#"), ";"), ',')) {
      for (const std::string_view word : split_words(part)) {
        if (word != "global" && word != "\\") m_result.global_names.push_back(word);
      }
    }
  }

  void skip_comment() { m_at = std::min(m_source.find('\n', m_at), m_source.size()); }

  void skip_backslash() {
    m_at += peek(1) == '\r' ? 2 : 1;
    if (peek() == '\n') {
      ++m_at;
      ++m_line;
    }
  }

  // Moves past blank lines and comments to the first character of code, and notes its indentation.
  bool find_line_with_code() {
    while (!at_end()) {
      m_line_start = m_at;
      m_at = end_of_spaces(m_source, m_at);
      while (peek() == ' ' || peek() == '\t' || peek() == '\r' || peek() == '\f') ++m_at;
      if (peek() == '#') skip_comment();
      if (at_end()) break;
      if (peek() != '\n') return true;
      ++m_at;
      ++m_line;
    }
    return false;
  }

  void logical_line() {
    const size_t indentation = m_at - m_line_start;
    const uint32_t first_line = m_line;
    emit(TokenKind::line, m_line_start, m_line);
    if (take_keyword("async")) skip_blanks();
    if (take_keyword("def")) return function(indentation);
    if (peek() == '@') return decorator();
    const bool is_top_class = indentation == 0 && take_keyword("class");
    // A star import needs this list.
    const bool may_hold_table = !m_source.substr(m_at).starts_with("__all__");
    int depth = 0;
    for (plain_tokens(); !at_end(); plain_tokens()) {
      const char c = m_source[m_at];
      if (c == '\t' || c == '\r' || c == '\f') {
        ++m_at;
      } else if (c == '\n') {
        ++m_at;
        ++m_line;
        if (depth == 0 && !m_is_bracketed)
          return is_top_class && m_next[-1].text == ":" ? class_body() : void();
      } else if (c == '#') {
        skip_comment();
      } else if (c == '\\') {
        skip_backslash();
      } else if (c == '"' || c == '\'') {
        string_from(m_at);
      } else if (is_name_character(c) || (c == '.' && is_digit(peek(1)))) {
        word_or_string();
      } else if (!may_hold_table || !take_table()) {
        symbol(depth);
      }
    }
    if (depth != 0) fail(first_line);
  }

  void decorator() {
    add(TokenKind::symbol, m_source.substr(m_at++, 1), m_line);
    const size_t start = m_at;
    const uint32_t line = m_line;
    skip_logical_line();
    emit(TokenKind::table, start, line);
  }

  // Names, commas and the spaces between them are most of a line.
  void plain_tokens() {
    const std::string_view source = m_source;
    size_t at = m_at;
    while (at < source.size()) {
      const char c = source[at];
      if (c == ' ') {
        ++at;
      } else if (c == ',' || (c == '.' && at + 1 < source.size() && !is_digit(source[at + 1]))) {
        add(TokenKind::symbol, {source.data() + at, 1}, m_line);
        ++at;
      } else if (c >= 'A' && is_name_character(c)) {
        const size_t end = end_of_name(source, at);
        if (end < source.size() && (source[end] == '"' || source[end] == '\'')) break;
        add(TokenKind::name, {source.data() + at, end - at}, m_line);
        at = end;
      } else {
        break;
      }
    }
    m_at = at;
  }

  bool skip_keyword(std::string_view keyword) {
    if (peek() != keyword[0] || !m_source.substr(m_at).starts_with(keyword) ||
        is_name_character(peek(keyword.size())))
      return false;
    m_at += keyword.size();
    return true;
  }

  bool take_keyword(std::string_view keyword) {
    if (!skip_keyword(keyword)) return false;
    emit(TokenKind::name, m_at - keyword.size(), m_line);
    return true;
  }

  void skip_blanks() {
    for (char c = peek(); c == ' ' || c == '\t' || c == '\\'; c = peek()) {
      if (c == '\\' && peek(1) != '\n' && peek(1) != '\r') return;
      c == '\\' ? skip_backslash() : void(++m_at);
    }
  }

  // After `def`, up to and with the colon.
  std::optional<Member> function_head() {
    skip_blanks();
    const size_t name_start = m_at;
    m_at = end_of_name(m_source, m_at);
    const std::string_view name = text_from(name_start);
    skip_blanks();
    const size_t start = m_at;
    const uint32_t line = m_line;
    if (!name.empty() && (peek() == '(' || peek() == '[')) skip_logical_line<':'>();
    if (m_at == start || peek() != ':') {
      fail(line);
      return std::nullopt;
    }
    return Member{name, m_source.substr(start, m_at++ - start), line, Member::Kind::method};
  }

  void function(size_t indentation) {
    const std::optional<Member> head = function_head();
    if (!head) return;
    add(TokenKind::name, head->name, head->line);
    add(TokenKind::signature, head->code, head->line);
    const size_t start = m_at;
    const uint32_t line = m_line;
    skip_function_body(indentation);
    emit(TokenKind::body, start, line);
  }

  void class_body() {
    m_result.members.reserve(64);
    const size_t start = m_at;
    const uint32_t line = m_line;
    while (find_line_with_code() && m_at > m_line_start) member(m_at - m_line_start);
    emit(TokenKind::body, start, line);
  }

  void member(size_t indentation) {
    if (skip_keyword("async")) skip_blanks();
    if (skip_keyword("def")) {
      const std::optional<Member> head = function_head();
      if (head) m_result.members.push_back(*head);
      return skip_function_body(indentation);
    }
    const bool is_decorator = peek() == '@';
    const size_t start = is_decorator ? m_at + 1 : m_at;
    const uint32_t line = m_line;
    const size_t name_end = end_of_name(m_source, m_at);
    const std::string_view name = m_source.substr(m_at, name_end - m_at);
    m_at = std::min(m_source.find_first_not_of(' ', name_end), m_source.size());
    const char after_name = peek();
    m_at = name_end;
    const bool is_docstring = name.size() <= 1 && (after_name == '"' || after_name == '\'');
    skip_logical_line();
    if (name == "import" || name == "from") m_result.inner_imports.push_back(text_from(start));
    if (is_docstring || name == "pass" || (name.empty() && after_name == '.')) return;
    const bool assigns = after_name == '=' || (after_name == ':' && name != "try");
    m_result.members.push_back({name, text_from(start), line,
                                is_decorator || assigns ? Member::Kind::attribute : Member::Kind::other});
  }

  // Only a bracket that ends its line and stands as a value is tried.
  bool take_table() {
    if (peek(1) != '\n' || m_at < m_no_table_before || (peek() != '(' && peek() != '[' && peek() != '{') ||
        !is_one_of(m_next[-1].text, {"=", "(", ",", ":"}))
      return false;
    // A short one may decide a guard.
    constexpr size_t k_shortest_table = 400;
    const size_t start = m_at;
    const uint32_t line = m_line;
    if ((skip_literals() && m_at - start >= k_shortest_table) || m_result.error_line != 0) {
      emit(TokenKind::table, start, line);
      return true;
    }
    m_no_table_before = std::exchange(m_at, start);
    m_line = line;
    return false;
  }

  // Past the bracket that closes this one. Gives up at an attribute, a call, a subscript or a binding.
  bool skip_literals() {
    for (int depth = 0; !at_end(); m_at = find_structure<'.', '='>()) {
      const char c = m_source[m_at];
      if (c == '"' || c == '\'') {
        skip_string();
      } else if (c == '#') {
        skip_comment();
      } else if (c == '\n') {
        ++m_line;
        ++m_at;
      } else if (c == ')' || c == ']' || c == '}') {
        ++m_at;
        if (--depth == 0) return true;
      } else if (c == '.' ? is_digit(peek(1))
                          : c != '=' && c != '\\' && !is_name_character(m_source[m_at - 1])) {
        depth += c == '.' ? 0 : 1;
        ++m_at;
      } else {
        break;
      }
    }
    return false;
  }

  void word_or_string() {
    const size_t start = m_at;
    const uint32_t line = m_line;
    if (is_digit(peek()) || peek() == '.') return number();
    m_at = end_of_name(m_source, m_at);
    const std::string_view word = m_source.substr(start, m_at - start);
    if ((peek() == '"' || peek() == '\'') && word.size() <= 2 &&
        word.find_first_not_of("rRbBuUfFtT") == std::string_view::npos)
      return string_from(start);
    emit(TokenKind::name, start, line);
  }

  void skip_any_of(std::string_view characters) {
    m_at = std::min(m_source.find_first_not_of(characters, m_at), m_source.size());
  }

  // A keyword may follow without a space, as in `1if`.
  void number() {
    constexpr std::string_view k_digits = "0123456789_";
    const size_t start = m_at;
    if (peek() == '0' && std::string_view("xXoObB").find(peek(1)) != std::string_view::npos &&
        !(peek(1) == 'o' && peek(2) == 'r')) {
      const bool is_hexadecimal = (peek(1) | ' ') == 'x';
      m_at += 2;
      skip_any_of(is_hexadecimal ? "0123456789_abcdefABCDEF" : k_digits);
    } else {
      skip_any_of(k_digits);
      if (peek() == '.') ++m_at;
      skip_any_of(k_digits);
      const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
      if ((peek() | ' ') == 'e' && is_digit(peek(1 + sign))) m_at += 1 + sign;
      skip_any_of(k_digits);
    }
    if ((peek() | ' ') == 'j' || (peek() | ' ') == 'l') ++m_at;
    emit(TokenKind::number, start, m_line);
  }

  void string_from(size_t start) {
    const uint32_t line = m_line;
    skip_string();
    emit(TokenKind::string, start, line);
  }

  void symbol(int& depth) {
    const size_t start = m_at;
    const char c = m_source[m_at++];
    if (c == '(' || c == '[') note_bracket(start);
    if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      if (--depth < 0) return fail(m_line);
    } else if (c < ' ' || c == '$' || c == '?') {
      return fail(m_line);
    } else if (c != ',' && c != '.' && c != ';' && c != '~' && c != '`') {
      const bool doubles = c == '*' || c == '/' || c == '<' || c == '>';
      if ((doubles && peek() == c) || ((c == '-' || c == '<') && peek() == '>')) ++m_at;
      if (peek() == '=') ++m_at;
    }
    emit(TokenKind::symbol, start, m_line);
  }

  // From the end of its colon to the line of whatever follows the function.
  void skip_function_body(size_t indentation) {
    while (peek() == ' ') ++m_at;
    do {
      const size_t start = m_at;
      const std::string_view rest = m_source.substr(start);
      const bool is_global = rest.starts_with("global ");
      const bool is_import = rest.starts_with("import ") || rest.starts_with("from ");
      skip_logical_line();
      if (looks_like_python_2(text_from(start))) m_result.may_hold_python_2 = true;
      if (is_global) note_global_names(text_from(start));
      if (is_import) m_result.inner_imports.push_back(text_from(start));
      if (!find_line_with_code()) return;
    } while (m_at - m_line_start > indentation);
    m_at = m_line_start;
  }

  template <char... more>
  size_t find_structure() const {
    return find_any<'"', '\'', '#', '(', ')', '[', ']', '{', '}', '\n', '\\', more...>(m_source, m_at);
  }

  void skip_in_string() { m_at = find_any<'"', '\'', '\n', '\\', '{'>(m_source, m_at); }

  // Past the line's end; or up to `stop`, or to the end where the line has none, outside brackets.
  template <char... stop>
  void skip_logical_line() {
    const uint32_t first_line = m_line;
    int depth = 0;
    while (true) {
      m_at = depth == 0 ? find_structure<stop...>() : find_structure<>();
      if (at_end()) break;
      if (sizeof...(stop) > 0 && depth == 0 && (peek() == '\n' || ((peek() == stop) || ...))) return;
      switch (m_source[m_at]) {
        case '\n':
          ++m_at;
          ++m_line;
          if (depth == 0) return;
          break;
        case '"':
        case '\'':
          skip_string();
          break;
        case '#':
          skip_comment();
          break;
        case '\\':
          skip_backslash();
          break;
        case '(':
        case '[':
          note_bracket(m_at);
          [[fallthrough]];
        case '{':
          ++depth;
          ++m_at;
          break;
        default:
          ++m_at;
          if (--depth < 0) return fail(m_line);
      }
    }
    if (depth != 0) fail(first_line);
  }

  // Whether the quote here has an `f` or `t` prefix.
  bool is_formatted() const {
    if (m_at == 0 || m_source[m_at - 1] < 'A') return false;
    size_t start = m_at;
    while (start > 0 && m_at - start < 3 && is_word_character(m_source[start - 1])) --start;
    const std::string_view prefix = m_source.substr(start, m_at - start);
    return !prefix.empty() && prefix.find_first_not_of("rRfFtT") == std::string_view::npos &&
           prefix.find_first_of("fFtT") != std::string_view::npos;
  }

  // The long way round is only needed where a backslash may undo the closing quotes.
  bool skip_docstring() {
    const size_t closing = m_source.find(m_source.substr(m_at - 3, 3), m_at);
    if (closing == std::string_view::npos || m_source[closing - 1] == '\\') return false;
    m_line += static_cast<uint32_t>(count_line_ends(m_source.substr(m_at, closing - m_at)));
    m_at = closing + 3;
    return true;
  }

  void skip_string(int nesting = 0) {
    const uint32_t first_line = m_line;
    const char quote = peek();
    const bool formatted = is_formatted();
    const bool triple = peek(1) == quote && peek(2) == quote;
    m_at += triple ? 3 : 1;
    if (triple && !formatted && skip_docstring()) return;
    for (skip_in_string(); !at_end(); skip_in_string()) {
      const char c = m_source[m_at];
      if (c == quote && (!triple || (peek(1) == quote && peek(2) == quote))) {
        m_at += triple ? 3 : 1;
        return;
      }
      if (c == '\n' && !triple) break;
      if (c == '\\' && (peek(1) == '\n' || peek(1) == '\r')) {
        skip_backslash();
      } else if (c == '\\' || (c == '{' && peek(1) == '{')) {
        m_at = std::min(m_source.size(), m_at + (c == '\\' && peek(1) == '{' ? 1 : 2));
      } else if (c == '{' && formatted) {
        skip_replacement_field(nesting + 1);
      } else {
        m_line += c == '\n' ? 1 : 0;
        ++m_at;
      }
    }
    fail(first_line);
  }

  // From Python 3.12 the expression in an f-string may hold any quote, its own string's included.
  void skip_replacement_field(int nesting) {
    constexpr int k_deepest = 50;
    if (nesting > k_deepest) return fail(m_line);
    int depth = 0;
    bool in_format_spec = false;
    for (++m_at; !at_end();) {
      const char c = m_source[m_at];
      if (!in_format_spec && (c == '"' || c == '\'')) {
        skip_string(nesting);
      } else if (in_format_spec && c == '{') {
        skip_replacement_field(nesting + 1);
      } else {
        ++m_at;
        m_line += c == '\n' ? 1 : 0;
        if (c == '}' && depth == 0) return;
        if (in_format_spec) continue;
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        in_format_spec = c == ':' && depth == 0;
      }
    }
  }

  std::string_view m_source;
  bool m_is_bracketed;
  size_t m_at = 0;
  size_t m_line_start = 0;
  size_t m_no_table_before = 0;  // so that nested brackets are not each tried in vain
  uint32_t m_line;
  std::vector<Token>& m_buffer;
  Token* m_next = m_buffer.data();
  Token* m_limit = m_next + m_buffer.size();
  Tokens m_result;
};

}  // namespace

Tokens tokenise(std::string_view source, uint32_t first_line, std::vector<Token>& buffer,
                Bracketed bracketed) {
  return Tokeniser(source, first_line, buffer, bracketed).run();
}

}  // namespace stackmend::python
