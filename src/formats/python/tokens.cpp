#include "formats/python/tokens.h"

#include <array>
#include <bit>
#include <cstring>

#include "base/text.h"
#include "formats/python/markers.h"

namespace stackmend::python {
namespace {

// The position of the first of the characters, sixteen bytes at a time; the text's size if there is none.
template <char... wanted>
[[gnu::always_inline]] inline size_t find_any(std::string_view text, size_t at) {
  using Block = char __attribute__((vector_size(16)));
  for (Block block; at + sizeof block <= text.size(); at += sizeof block) {
    std::memcpy(&block, text.data() + at, sizeof block);
#ifdef __SSE2__
    if (const int mask = __builtin_ia32_pmovmskb128(std::bit_cast<Block>(((block == wanted) | ...))))
      return at + static_cast<size_t>(__builtin_ctz(mask));
#else
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(((block == wanted) | ...));
    if (halves[0] != 0) return at + static_cast<size_t>(std::countr_zero(halves[0])) / 8;
    if (halves[1] != 0) return at + 8 + static_cast<size_t>(std::countr_zero(halves[1])) / 8;
#endif
  }
  while (at < text.size() && ((text[at] != wanted) && ...)) ++at;
  return at;
}

constexpr std::array<bool, 256> k_name_characters = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) table[c] = c >= 0x80 || is_word_character(static_cast<char>(c));
  return table;
}();

bool is_name_character(char c) { return k_name_characters[static_cast<unsigned char>(c)]; }

class Tokeniser {
 public:
  Tokeniser(std::string_view source, uint32_t first_line) : m_source(source), m_line(first_line) {}

  Tokens run() {
    m_result.tokens.reserve(m_source.size() / 16 + 16);
    while (m_result.error_line == 0 && find_line_with_code()) logical_line();
    m_result.tokens.push_back({m_source.substr(m_source.size()), m_line, TokenKind::end});
    return std::move(m_result);
  }

 private:
  char peek(size_t ahead = 0) const { return m_at + ahead < m_source.size() ? m_source[m_at + ahead] : '\0'; }
  bool at_end() const { return m_at >= m_source.size(); }

  void fail(uint32_t line) {
    if (m_result.error_line == 0) m_result.error_line = line;
    m_at = m_source.size();
  }

  void emit(TokenKind kind, size_t start, uint32_t line) {
    m_result.tokens.push_back(
        {{m_source.data() + start, std::min(m_at, m_source.size()) - start}, line, kind});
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
      while (m_at + 4 <= m_source.size() && std::memcmp(m_source.data() + m_at, "    ", 4) == 0) m_at += 4;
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
    const size_t first_token = m_result.tokens.size() + 1;
    emit(TokenKind::line, m_line_start, m_line);
    int depth = 0;
    while (!at_end()) {
      const char c = m_source[m_at];
      if (c == ' ' || c == '\t' || c == '\r' || c == '\f') {
        ++m_at;
      } else if (c == '\n') {
        ++m_at;
        ++m_line;
        if (depth == 0) return;
      } else if (c == '#') {
        skip_comment();
      } else if (c == '\\') {
        skip_backslash();
      } else if (is_name_character(c) || c == '"' || c == '\'' || (c == '.' && is_digit(peek(1)))) {
        word_or_string();
      } else {
        symbol(depth);
        if (c == ':' && depth == 0 && starts_function(first_token)) return function_body(indentation);
      }
    }
    if (depth != 0) fail(first_line);
  }

  bool starts_function(size_t first) const {
    const std::vector<Token>& tokens = m_result.tokens;
    return tokens[first].text == "def" || (tokens[first].text == "async" && tokens[first + 1].text == "def");
  }

  void word_or_string() {
    const size_t start = m_at;
    const uint32_t line = m_line;
    const bool is_number = is_digit(peek()) || peek() == '.';
    size_t end = m_at;
    while (end < m_source.size() && (is_name_character(m_source[end]) || (is_number && m_source[end] == '.')))
      ++end;
    m_at = end;
    const std::string_view word = m_source.substr(start, m_at - start);
    if ((peek() == '"' || peek() == '\'') && word.size() <= 2 &&
        word.find_first_not_of("rRbBuUfFtT") == std::string_view::npos) {
      skip_string();
      return emit(TokenKind::string, start, line);
    }
    emit(is_number ? TokenKind::number : TokenKind::name, start, line);
  }

  void symbol(int& depth) {
    const size_t start = m_at;
    const char c = m_source[m_at++];
    if (c == '(' || c == '[') note_markers(m_source, start, m_result.markers);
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

  void skip_to_structure() {
    m_at = find_any<'"', '\'', '#', '(', ')', '[', ']', '{', '}', '\n', '\\'>(m_source, m_at);
  }
  void skip_in_string() { m_at = find_any<'"', '\'', '\n', '\\', '{'>(m_source, m_at); }

  void skip_logical_line() {
    const uint32_t first_line = m_line;
    int depth = 0;
    for (skip_to_structure(); !at_end(); skip_to_structure()) {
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
          note_markers(m_source, m_at, m_result.markers);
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
    size_t start = m_at;
    while (start > 0 && m_at - start < 3 && is_word_character(m_source[start - 1])) --start;
    const std::string_view prefix = m_source.substr(start, m_at - start);
    return !prefix.empty() && prefix.find_first_not_of("rRfFtT") == std::string_view::npos &&
           prefix.find_first_of("fFtT") != std::string_view::npos;
  }

  void skip_string(int nesting = 0) {
    const uint32_t first_line = m_line;
    const char quote = peek();
    const bool formatted = is_formatted();
    const bool triple = peek(1) == quote && peek(2) == quote;
    m_at += triple ? 3 : 1;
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
  Tokens m_result;
};

}  // namespace

Tokens tokenise(std::string_view source, uint32_t first_line) { return Tokeniser(source, first_line).run(); }

}  // namespace stackmend::python
