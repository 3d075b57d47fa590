#include "knowledge/toml_depth.h"

#include <algorithm>
#include <string>
#include <vector>

namespace stackmend {
namespace {

// Where the string that opens at `start` has its last quote.
size_t end_of_string(std::string_view toml, size_t start) {
  const char quote = toml[start];
  const bool is_multiline = toml.substr(start, 3) == std::string(3, quote);
  const std::string_view quotes = toml.substr(start, is_multiline ? 3 : 1);
  for (size_t i = start + quotes.size(); i < toml.size(); ++i) {
    if (toml[i] == '\\' && quote == '"') {
      ++i;
    } else if (toml[i] == quote && toml.substr(i).starts_with(quotes)) {
      // A multi-line string's text may itself end in quotes.
      return is_multiline ? std::min(toml.find_first_not_of(quote, i), toml.size()) - 1 : i;
    }
  }
  return toml.size();
}

}  // namespace

std::optional<size_t> line_nested_deeper_than(size_t limit, std::string_view toml) {
  size_t depth = 0;
  std::vector<size_t> depths_inside = {0};
  for (size_t i = 0; i < toml.size(); ++i) {
    switch (toml[i]) {
      case '#':
        i = std::min(toml.find('\n', i), toml.size()) - 1;
        break;
      case '"':
      case '\'':
        i = end_of_string(toml, i);
        break;
      case '.':
        ++depth;
        break;
      case '[':
      case '{':
        depths_inside.push_back(++depth);
        break;
      case ']':
      case '}':
        if (depths_inside.size() > 1) depths_inside.pop_back();
        break;
      case ',':
      case '\n':
        depth = depths_inside.back();
        break;
      default:
        break;
    }
    if (depth > limit) return 1 + static_cast<size_t>(std::ranges::count(toml.substr(0, i), '\n'));
  }
  return std::nullopt;
}

}  // namespace stackmend
