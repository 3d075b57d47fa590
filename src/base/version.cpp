#include "base/version.h"

#include <climits>
#include <tuple>

#include "base/text.h"

namespace stackmend {
namespace {

bool is_separator(char c) { return c == '.' || c == '-' || c == '_'; }

std::optional<long long> take_number(std::string_view& text) {
  size_t length = 0;
  while (length < text.size() && is_digit(text[length])) ++length;
  const std::optional<long long> number = parse_number(text.substr(0, length));
  if (number) text.remove_prefix(length);
  return number;
}

// A suffix such as `.post1`, `-rc.2` or `a`: its number, which defaults to 0.
std::optional<long long> take_suffix(std::string_view& text, std::initializer_list<std::string_view> words) {
  std::string_view rest = text.substr(!text.empty() && is_separator(text[0]) ? 1 : 0);
  for (const std::string_view word : words) {
    if (!rest.starts_with(word)) continue;
    rest.remove_prefix(word.size());
    if (rest.size() > 1 && is_separator(rest[0]) && is_digit(rest[1])) rest.remove_prefix(1);
    const long long number = take_number(rest).value_or(0);
    text = rest;
    return number;
  }
  return std::nullopt;
}

// Numbers outrank words within a local label.
std::vector<std::pair<long long, std::string_view>> local_key(std::string_view local) {
  std::vector<std::pair<long long, std::string_view>> key;
  if (local.empty()) return key;
  for (const std::string_view part : split(local, '.')) {
    const std::optional<long long> number = parse_number(part);
    key.emplace_back(number.value_or(-1), number ? "" : part);
  }
  return key;
}

}  // namespace

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  version.m_text = trim(text);
  const std::string lowered = lower(version.m_text);
  std::string_view rest = before(lowered, "+");
  version.m_local = after(lowered, "+");
  if (rest.size() < lowered.size() && version.m_local.empty()) return std::nullopt;
  for (char& c : version.m_local) {
    if (!is_separator(c) && !is_word_character(c)) return std::nullopt;
    if (is_separator(c)) c = '.';
  }
  if (rest.starts_with('v')) rest.remove_prefix(1);
  std::optional<long long> number = take_number(rest);
  if (number && rest.starts_with('!')) {
    version.m_epoch = *number;
    rest.remove_prefix(1);
    number = take_number(rest);
  }
  while (true) {
    if (!number) return std::nullopt;
    version.m_release.push_back(*number);
    if (rest.size() < 2 || rest[0] != '.' || !is_digit(rest[1])) break;
    rest.remove_prefix(1);
    number = take_number(rest);
  }
  if (const auto alpha = take_suffix(rest, {"alpha", "a"})) {
    version.m_pre = {0, *alpha};
  } else if (const auto beta = take_suffix(rest, {"beta", "b"})) {
    version.m_pre = {1, *beta};
  } else if (const auto candidate = take_suffix(rest, {"rc", "c", "preview", "pre"})) {
    version.m_pre = {2, *candidate};
  }
  if (rest.size() > 1 && rest[0] == '-' && is_digit(rest[1])) {
    rest.remove_prefix(1);
    version.m_post = take_number(rest);
  } else {
    version.m_post = take_suffix(rest, {"post", "rev", "r"});
  }
  version.m_dev = take_suffix(rest, {"dev"});
  if (!rest.empty()) return std::nullopt;
  return version;
}

Version Version::without_local() const {
  Version version = *this;
  version.m_text = before(m_text, "+");
  version.m_local.clear();
  return version;
}

std::strong_ordering Version::compare_release(const Version& other) const {
  if (m_epoch != other.m_epoch) return m_epoch <=> other.m_epoch;
  for (size_t i = 0; i < std::max(m_release.size(), other.m_release.size()); ++i) {
    if (part(i) != other.part(i)) return part(i) <=> other.part(i);
  }
  return std::strong_ordering::equal;
}

bool Version::has_same_release(const Version& other) const { return std::is_eq(compare_release(other)); }

std::strong_ordering Version::operator<=>(const Version& other) const {
  if (const auto order = compare_release(other); std::is_neq(order)) return order;
  const auto key = [](const Version& version) {
    // 1.0.dev1 comes before every prerelease of 1.0, and 1.0 itself after them.
    const int without_pre = version.m_dev && !version.m_post ? -1 : 3;
    return std::tuple(version.m_pre.value_or(std::pair(without_pre, 0LL)), version.m_post.value_or(-1),
                      version.m_dev.value_or(LLONG_MAX), local_key(version.m_local));
  };
  return key(*this) <=> key(other);
}

}  // namespace stackmend
