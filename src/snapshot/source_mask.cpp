#include "snapshot/source_mask.h"

#include "base/url_mask.h"

namespace stackmend {
namespace {

struct QuotedString {
  std::string_view quote;
  std::string_view contents;
  bool is_closed = false;
};

QuotedString quoted_string_at(std::string_view text, bool is_formatted) {
  const bool is_triple = text.size() >= 3 && text[1] == text[0] && text[2] == text[0];
  const std::string_view quote = text.substr(0, is_triple ? 3 : 1);
  text.remove_prefix(quote.size());
  // Since Python 3.12 the braces of an f-string may hold its own quotes.
  int braces = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (braces <= 0 && text.substr(at).starts_with(quote)) return {quote, text.substr(0, at), true};
    if (is_formatted) braces += (text[at] == '{') - (text[at] == '}');
    if (text[at] == '\\') ++at;
  }
  return {quote, text, false};
}

bool is_published(std::string_view contents, std::string_view published) {
  return contents.empty() || (!contains(contents, "://") && contains_word(published, contents));
}

}  // namespace

std::string mask_source_line(std::string_view line, std::string_view published) {
  constexpr size_t k_longest_number = 3;
  std::string kept;
  for (std::string_view previous; !line.empty() && line[0] != '#';) {
    if (line[0] == '"' || line[0] == '\'') {
      const bool is_formatted = is_one_of(lower(previous), {"f", "fr", "rf", "t", "tr", "rt"});
      const QuotedString string = quoted_string_at(line, is_formatted);
      // It may as well close a string that an earlier line has opened.
      if (!string.is_closed && string.quote.size() > 1) return std::string(k_masked);
      kept.append(string.quote).append(is_published(string.contents, published) ? string.contents : k_masked);
      if (!string.is_closed) return kept;
      kept += string.quote;
      line.remove_prefix(string.contents.size() + 2 * string.quote.size());
      previous = "";
      continue;
    }
    const auto word = static_cast<size_t>(std::ranges::find_if_not(line, is_word_character) - line.begin());
    previous = line.substr(0, std::max<size_t>(word, 1));
    kept += is_digit(line[0]) && word > k_longest_number ? k_masked : previous;
    line.remove_prefix(previous.size());
  }
  if (!line.empty()) kept.erase(kept.find_last_not_of(" \t") + 1);
  return mask_urls(kept.empty() && !line.empty() ? k_masked : std::string_view(kept));
}

}  // namespace stackmend
