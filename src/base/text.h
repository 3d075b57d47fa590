#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stackmend {

using Strings = std::vector<std::string>;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// As text.find(part), but a long text is searched by blocks.
size_t find_text(std::string_view text, std::string_view part);

// One character costs no call to memcmp.
inline size_t position_of(std::string_view text, std::string_view part) {
  return part.size() == 1 ? text.find(part[0]) : find_text(text, part);
}

inline bool contains(std::string_view text, std::string_view part) {
  return position_of(text, part) != std::string_view::npos;
}

// As ==, but short words that differ are told apart without a call to memcmp.
[[gnu::always_inline]] inline bool same_text(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         (left.empty() || (left[0] == right[0] && (left.size() == 1 || left == right)));
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (same_text(text, choice)) return true;
  }
  return false;
}

// The same with no loop and no call, for the places that every token or value passes.
template <size_t... sizes>
[[gnu::always_inline]] inline bool is_any(std::string_view text, const char (&... literals)[sizes]) {
  return ((text.size() == sizes - 1 && __builtin_memcmp(text.data(), literals, sizes - 1) == 0) || ...);
}

template <typename Range, typename Value>
bool includes(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

template <typename Item, typename Value>
void add_once(std::vector<Item>& items, Value&& value) {
  if (!includes(items, value)) items.emplace_back(std::forward<Value>(value));
}

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// The text before or after the first `separator`; without one, all of it and nothing.
inline std::string_view before(std::string_view text, std::string_view separator) {
  return text.substr(0, position_of(text, separator));
}

inline std::string_view after(std::string_view text, std::string_view separator) {
  const size_t at = position_of(text, separator);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + separator.size());
}

// Keeps empty pieces: an empty entry of a search path has a meaning.
std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<std::string_view> split_lines(std::string_view text);
std::vector<std::string_view> split_words(std::string_view text);
std::string join(const Strings& pieces, std::string_view separator);

// The whole text as a decimal number.
std::optional<long long> parse_number(std::string_view text);
bool contains_word(std::string_view text, std::string_view word);
// `*`, `?` and `[a-z]`, as in a shell.
bool matches_glob(std::string_view pattern, std::string_view text);

// "a, b and 3 more"
std::string list_some(const Strings& items, size_t shown = 3);
// "1 file", "2 files"
std::string count_of(size_t count, std::string_view singular, std::string_view plural = {});

}  // namespace stackmend
