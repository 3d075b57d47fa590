#include "formats/python/tokens.h"

#include <array>

#include "base/byte_block.h"
#include "base/text.h"
#include "formats/python/markers.h"
#include "formats/python/plain_body.h"

namespace stackmend::python {
namespace {

constexpr std::array<bool, 256> k_name_characters = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) table[c] = c >= 0x80 || is_word_character(static_cast<char>(c));
  return table;
}();

bool is_name_character(char c) { return k_name_characters[static_cast<unsigned char>(c)]; }

[[gnu::always_inline]] inline size_t end_of_name(std::string_view text, size_t at) {
  for (; at + sizeof(ByteBlock) <= text.size(); at += sizeof(ByteBlock)) {
    const ByteBlock block = load_block(text.data() + at);
    const ByteBlock folded = block | 0x20;
    const ByteBlock in_name = ((folded >= 'a') & (folded <= 'z')) | ((block >= '0') & (block <= '9')) |
                              (block == '_') | (block < 0);
    if (const uint32_t bits = bits_of(in_name); bits != 0xFFFF) return at + std::countr_one(bits);
  }
  while (at < text.size() && is_name_character(text[at])) ++at;
  return at;
}

// Leaves the last few of a text to the caller.
[[gnu::always_inline]] inline size_t after_spaces(std::string_view text, size_t at) {
  for (; at + sizeof(ByteBlock) <= text.size(); at += sizeof(ByteBlock)) {
    const ByteBlock spaces = load_block(text.data() + at) == ' ';
    if (const uint32_t bits = bits_of(spaces); bits != 0xFFFF) return at + std::countr_one(bits);
  }
  return at;
}

class Tokeniser {
 public:
  Tokeniser(std::string_view source, uint32_t first_line, std::vector<Token>& buffer)
      : m_source(source), m_line(first_line), m_buffer(buffer) {}

  Tokens run() {
    while (m_result.error_line == 0 && find_line_with_code()) logical_line();
    add(TokenKind::end, m_source.size(), m_source.size(), m_line);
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

  [[gnu::noinline]] void grow_buffer() {
    const size_t count = m_buffer.size();
    m_buffer.resize(2 * count + 1024);
    m_next = m_buffer.data() + count;
    m_limit = m_buffer.data() + m_buffer.size();
  }

  [[gnu::always_inline]] void add(TokenKind kind, size_t start, size_t end, uint32_t line) {
    if (m_next == m_limit) grow_buffer();
    *m_next++ = {{m_source.data() + start, end - start}, line, kind};
  }

  [[gnu::always_inline]] void emit(TokenKind kind, size_t start, uint32_t line) {
    add(kind, start, std::min(m_at, m_source.size()), line);
  }

  void note_bracket(size_t at) {
    if (may_be_marker(m_source, at)) note_marker(m_source, at, m_result.markers);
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
      m_at = after_spaces(m_source, m_at);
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
    int depth = 0;
    for (plain_tokens(); !at_end(); plain_tokens()) {
      const char c = m_source[m_at];
      if (c == '\t' || c == '\r' || c == '\f') {
        ++m_at;
      } else if (c == '\n') {
        ++m_at;
        ++m_line;
        if (depth == 0) return;
        m_at = after_spaces(m_source, m_at);
      } else if (c == '#') {
        skip_comment();
      } else if (c == '\\') {
        skip_backslash();
      } else if (c == '"' || c == '\'') {
        string_from(m_at);
      } else if (is_name_character(c) || (c == '.' && is_digit(peek(1)))) {
        word_or_string();
      } else {
        symbol(depth);
      }
    }
    if (depth != 0) fail(first_line);
  }

  // Names, commas and the spaces between them are most of a line.
  [[gnu::always_inline]] void plain_tokens() {
    const std::string_view source = m_source;
    size_t at = m_at;
    while (at < source.size()) {
      const char c = source[at];
      if (c == ' ') {
        ++at;
      } else if (c == ',' || (c == '.' && at + 1 < source.size() && !is_digit(source[at + 1]))) {
        add(TokenKind::symbol, at, at + 1, m_line);
        ++at;
      } else if (c >= 'A' && is_name_character(c)) {
        const size_t end = end_of_name(source, at);
        if (end < source.size() && (source[end] == '"' || source[end] == '\'')) break;
        add(TokenKind::name, at, end, m_line);
        at = end;
      } else {
        break;
      }
    }
    m_at = at;
  }

  [[gnu::always_inline]] bool take_keyword(std::string_view keyword) {
    if (peek() != keyword[0] || m_source.substr(m_at, keyword.size()) != keyword ||
        is_name_character(peek(keyword.size())))
      return false;
    m_at += keyword.size();
    emit(TokenKind::name, m_at - keyword.size(), m_line);
    return true;
  }

  void skip_blanks() {
    for (char c = peek(); c == ' ' || c == '\t' || c == '\\'; c = peek()) {
      if (c == '\\' && peek(1) != '\n' && peek(1) != '\r') return;
      c == '\\' ? skip_backslash() : void(++m_at);
    }
  }

  void function(size_t indentation) {
    skip_blanks();
    if (!is_name_character(peek())) return fail(m_line);
    word_or_string();
    skip_blanks();
    const size_t start = m_at;
    const uint32_t line = m_line;
    if (peek() != '(' && peek() != '[') return fail(line);
    skip_logical_line<':'>();
    if (peek() != ':') return fail(line);
    emit(TokenKind::signature, start, line);
    ++m_at;
    function_body(indentation);
  }

  void word_or_string() {
    const size_t start = m_at;
    const uint32_t line = m_line;
    const bool is_number = is_digit(peek()) || peek() == '.';
    m_at = end_of_name(m_source, m_at);
    while (is_number && peek() == '.') m_at = end_of_name(m_source, m_at + 1);
    const std::string_view word = m_source.substr(start, m_at - start);
    if ((peek() == '"' || peek() == '\'') && word.size() <= 2 &&
        word.find_first_not_of("rRbBuUfFtT") == std::string_view::npos)
      return string_from(start);
    emit(is_number ? TokenKind::number : TokenKind::name, start, line);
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

  void function_body(size_t indentation) {
    const size_t start = m_at;
    const uint32_t line = m_line;
    if (const std::optional<BodyEnd> end = end_of_plain_body(m_source, start, indentation)) {
      m_at = end->offset;
      m_line += end->line_ends;
      return emit(TokenKind::body, start, line);
    }
    skip_logical_line();
    while (find_line_with_code()) {
      if (m_at - m_line_start <= indentation) {
        m_at = m_line_start;
        break;
      }
      if (peek() == 'g' && m_source.substr(m_at, 7) == "global ") {
        note_global_names(m_source.substr(m_at), m_result.markers);
      }
      skip_logical_line();
    }
    emit(TokenKind::body, start, line);
  }

  template <char... more>
  [[gnu::always_inline]] size_t find_structure() const {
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
  size_t m_at = 0;
  size_t m_line_start = 0;
  uint32_t m_line;
  std::vector<Token>& m_buffer;
  Token* m_next = m_buffer.data();
  Token* m_limit = m_next + m_buffer.size();
  Tokens m_result;
};

}  // namespace

Tokens tokenise(std::string_view source, uint32_t first_line, std::vector<Token>& buffer) {
  return Tokeniser(source, first_line, buffer).run();
}

}  // namespace stackmend::python
