#include "formats/python/literals.h"

#include "base/text.h"

namespace stackmend::python {
namespace {

constexpr size_t k_nowhere = std::string_view::npos;

size_t end_of_inner_string(std::string_view text, size_t at) {
  const bool is_triple = text.substr(at + 1).starts_with(std::string(2, text[at]));
  const std::string_view quotes = text.substr(at, is_triple ? 3 : 1);
  for (at += quotes.size(); at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.substr(at).starts_with(quotes)) return at + quotes.size();
  }
  return k_nowhere;
}

// Where the expression of a field ends: at `}`, `:` or a conversion, outside brackets and strings.
size_t end_of_field_expression(std::string_view text, size_t at) {
  for (int depth = 0; at < text.size();) {
    const char c = text[at];
    if (c == '"' || c == '\'' || c == '#') {
      at = c == '#' ? text.find('\n', at) : end_of_inner_string(text, at);
      continue;
    }
    const bool converts = c == '!' && !text.substr(at).starts_with("!=");
    if (depth == 0 && (c == '}' || c == ':' || converts)) return at;
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    ++at;
  }
  return k_nowhere;
}

// Adds the field that starts after a `{`, and those in its format. Gives the place after its `}`.
size_t add_field(std::string_view text, size_t start, int nesting, std::vector<FormattedPart>& parts) {
  constexpr int k_deepest = 8;
  size_t at = end_of_field_expression(text, start);
  if (at == k_nowhere || nesting > k_deepest) return k_nowhere;
  std::string_view source = trim(text.substr(start, at - start));
  const bool shows_source = source.ends_with('=');
  if (shows_source) source.remove_suffix(1);
  parts.push_back({source, true, shows_source || text[at] != '}'});
  while (at < text.size() && text[at] != '}')
    at = text[at] == '{' ? add_field(text, at + 1, nesting + 1, parts) : at + 1;
  return at < text.size() ? at + 1 : k_nowhere;
}

}  // namespace

std::string prefix_of(std::string_view literal) {
  return lower(literal.substr(0, literal.find_first_of("\"'")));
}

std::optional<std::string> unescaped(std::string_view text) {
  constexpr std::string_view k_letters = "ntr\\'\"";
  constexpr std::string_view k_meanings = "\n\t\r\\'\"";
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      result += text[at];
      continue;
    }
    const char letter = text[++at];
    if (is_digit(letter) || std::string_view("xuUNabfv\r").find(letter) != k_nowhere) return std::nullopt;
    if (const size_t known = k_letters.find(letter); known != k_nowhere) {
      result += k_meanings[known];
    } else if (letter != '\n') {
      result += {'\\', letter};
    }
  }
  return result;
}

bool has_broken_escape(std::string_view literal) {
  size_t at = literal.find('\\');
  if (at == k_nowhere || prefix_of(literal).find_first_of("rbft") != std::string::npos) return false;
  for (; at != k_nowhere && at + 2 < literal.size(); at = literal.find('\\', at + 2)) {
    const std::string_view rest = literal.substr(at + 2);
    const size_t digits = std::min(rest.find_first_not_of("0123456789abcdefABCDEF"), rest.size());
    const char letter = literal[at + 1];
    if ((letter == 'u' && digits < 4) || (letter == 'U' && digits < 8) || (letter == 'N' && rest[0] != '{'))
      return true;
  }
  return false;
}

std::optional<std::vector<FormattedPart>> formatted_parts(std::string_view contents, bool is_raw) {
  std::vector<FormattedPart> parts;
  size_t start = 0;
  for (size_t at = 0; at < contents.size();) {
    const std::string_view rest = contents.substr(at);
    if (!is_raw && rest.starts_with("\\N{")) {
      at = std::min(contents.find('}', at), contents.size()) + 1;
    } else if (rest.starts_with("{{") || rest.starts_with("}}")) {
      parts.push_back({contents.substr(start, at + 1 - start)});
      start = at += 2;
    } else if (rest[0] == '}') {
      return std::nullopt;
    } else if (rest[0] == '{') {
      parts.push_back({contents.substr(start, at - start)});
      start = at = add_field(contents, at + 1, 0, parts);
      if (at == k_nowhere) return std::nullopt;
    } else {
      at += rest.starts_with("\\\\") ? 2 : 1;
    }
  }
  parts.push_back({contents.substr(start)});
  return parts;
}

}  // namespace stackmend::python
