#include "logs/log_pattern.h"

#include <re2/re2.h>

#include <memory>

#include "base/error.h"
#include "base/format.h"
#include "base/memo.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

constexpr size_t k_long_pattern = 4000;

// Between two letters the space itself may be gone: a terminal drops it where it breaks the line.
std::string loosen_spaces(std::string_view pattern) {
  std::string result;
  bool in_class = false;
  bool after_letter = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    const char next = at + 1 < pattern.size() ? pattern[at + 1] : '\0';
    if (c == ' ' && !in_class) {
      const bool optional = next == '?' || next == '*';
      result += optional || (after_letter && is_letter(next)) ? "\\s*" : "\\s+";
      if (optional) ++at;
    } else {
      result += c;
      if (c == '\\' && at + 1 < pattern.size()) result += pattern[++at];
      if (c == '[' || c == ']') in_class = c == '[';
    }
    after_letter = is_letter(c);
  }
  return result;
}

const RE2& compiled(const std::string& pattern) {
  static const auto& cache = *new Memo<std::unique_ptr<RE2>>();  // never torn down: that takes time
  return *cache.get(pattern, [&] {
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    // A union of many patterns needs room for its automaton, or it silently becomes very slow.
    options.set_max_mem(pattern.size() > k_long_pattern ? 32 << 20 : 1 << 20);
    auto expression = std::make_unique<RE2>("(?m)" + loosen_spaces(expand_phrases(pattern)), options);
    if (!expression->ok())
      throw InputError(compose("`{}` is not a valid pattern: {}", pattern, expression->error()));
    return expression;
  });
}

}  // namespace

std::string expand_phrases(std::string_view pattern) {
  static const Table& phrases = embedded_table("logs/phrases.toml");
  std::string result;
  for (size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const std::string_view inside = before(pattern.substr(open + 1), "}");
    if (inside.empty() || is_digit(inside[0]) || (open > 0 && pattern[open - 1] == '\\')) {
      result += pattern.substr(0, open + 1);
      pattern.remove_prefix(open + 1);
      continue;
    }
    const std::string_view field = before(inside, ":");
    const std::string_view name = contains(inside, ":") ? after(inside, ":") : inside;
    if (!phrases.has(name))
      throw InputError(compose("there is no phrase `{}`; write \\{{ for a brace", name));
    result += pattern.substr(0, open);
    result += field.empty() ? "(?:" : compose("(?P<{}>", field);
    result += join(phrases.list(name), "|") + ")";
    pattern.remove_prefix(std::min(open + inside.size() + 2, pattern.size()));
  }
  return result.append(pattern);
}

std::optional<PatternMatch> find_pattern(const std::string& pattern, std::string_view text, size_t from,
                                         size_t to) {
  const RE2& expression = compiled(pattern);
  if (text.empty()) text = "";
  std::vector<re2::StringPiece> groups(static_cast<size_t>(expression.NumberOfCapturingGroups()) + 1);
  if (!expression.Match({text.data(), text.size()}, from, std::min(to, text.size()), RE2::UNANCHORED,
                        groups.data(), static_cast<int>(groups.size()))) {
    return std::nullopt;
  }
  const auto begin = static_cast<size_t>(groups[0].data() - text.data());
  PatternMatch match{.begin = begin, .end = begin + groups[0].size()};
  for (const auto& [name, index] : expression.NamedCapturingGroups()) {
    const re2::StringPiece group = groups[static_cast<size_t>(index)];
    if (!group.empty()) match.fields[name] = replace_all(trim({group.data(), group.size()}), "\n", " ");
  }
  return match;
}

std::function<bool(std::string_view)> pattern_test(const std::string& pattern) {
  return [&expression = compiled(pattern)](std::string_view text) {
    return RE2::PartialMatch({text.data(), text.size()}, expression);
  };
}

bool has_pattern(const std::string& pattern, std::string_view text) {
  return RE2::PartialMatch({text.data(), text.size()}, compiled(pattern));
}

}  // namespace stackmend
