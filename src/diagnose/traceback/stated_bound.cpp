#include "diagnose/traceback/stated_bound.h"

#include "base/format.h"

namespace stackmend::traceback {
namespace {

// How many words may stand between a package's name and its bound: "the protobuf package to 3.20".
constexpr size_t k_most_words_between = 4;

bool is_comparison(char c) { return c == '<' || c == '>' || c == '=' || c == '!' || c == '~'; }

// Names, versions and comparison operators, in lower case.
Strings words_of_message(std::string_view message) {
  Strings words;
  const auto is_in_word = [](char c) { return is_word_character(c) || c == '.' || c == '-' || c == '+'; };
  for (size_t start = 0; start < message.size();) {
    size_t end = start;
    const bool is_operator = is_comparison(message[start]);
    while (end < message.size() && (is_operator ? is_comparison(message[end]) : is_in_word(message[end])))
      ++end;
    std::string_view word = message.substr(start, end - start);
    while (word.ends_with('.')) word.remove_suffix(1);
    if (word.ends_with(".x")) word.remove_suffix(2);
    if (!word.empty()) words.push_back(lower(word));
    start = std::max(end, start + 1);
  }
  return words;
}

const Package* package_called(const std::string& word, const Sources& sources) {
  if (const Package* package = sources.packages().find(normal_package_name(word))) return package;
  return contains(word, ".") ? nullptr : sources.provider_of(word);
}

// "1.24 or less" admits 1.24.4.
std::string up_to_series(const Version& version) {
  if (version.release().size() > 2) return "<=" + version.text();
  if (version.release().size() == 1) return compose("<{}", version.part(0) + 1);
  return compose("<{}.{}", version.part(0), version.part(1) + 1);
}

// Empty unless the word at `at` is a version with a relation beside it.
std::string clause_at(const Strings& words, size_t at) {
  const std::optional<Version> version = Version::parse(words[at]);
  if (!version || at == 0) return "";
  const auto word = [&](size_t index) { return index < words.size() ? std::string_view(words[index]) : ""; };
  const auto is_more = [](std::string_view each) {
    return is_one_of(each, {"newer", "later", "higher", "greater", "above", "up"});
  };
  const auto is_less = [](std::string_view each) {
    return is_one_of(each, {"older", "earlier", "lower", "less", "below", "before"});
  };
  if (is_one_of(words[at - 1], {"<", "<=", ">", ">=", "==", "!=", "~="})) return words[at - 1] + words[at];
  if (is_one_of(word(at + 1), {"or", "and"}) && is_more(word(at + 2))) return ">=" + words[at];
  if (is_one_of(word(at + 1), {"or", "and"}) && is_less(word(at + 2))) return up_to_series(*version);
  const size_t relation_at = is_one_of(words[at - 1], {"than", "version"}) ? at - 2 : at - 1;
  // In "3.20 or lower. 2. Set ...", the relation ends the bound before it.
  if (word(relation_at - 1) == "or" && Version::parse(word(relation_at - 2))) return "";
  const std::string_view relation = word(relation_at);
  if (relation == "least") return ">=" + words[at];
  if (relation == "most") return up_to_series(*version);
  if (is_less(relation)) return "<" + words[at];
  return is_more(relation) ? ">" + words[at] : "";
}

// "version 3.1 or newer of openpyxl" and "at least version 3.1 of openpyxl" name it afterwards.
const Package* package_after(const Strings& words, size_t at, const Sources& sources) {
  for (const size_t of : {at + 1, at + 3}) {
    if (of + 1 < words.size() && words[of] == "of") return package_called(words[of + 1], sources);
  }
  return nullptr;
}

}  // namespace

std::optional<StatedBound> find_stated_bound(std::string_view message, const Sources& sources) {
  const Strings words = words_of_message(message);
  std::vector<StatedBound> bounds;
  const Package* named = nullptr;
  for (size_t at = 0, named_at = 0; at < words.size(); ++at) {
    if (const Package* package = package_called(words[at], sources)) {
      named = package;
      named_at = at;
    }
    const std::string clause = clause_at(words, at);
    if (clause.empty()) continue;
    const Package* package = package_after(words, at, sources);
    if (package == nullptr && at - named_at <= k_most_words_between + 1) package = named;
    // "found tokenizers==0.15" says what is there.
    if (package == nullptr || (clause.starts_with("==") && meets_specifier(package->version, clause) == true))
      continue;
    named_at = at;
    if (bounds.empty() || bounds.back().package != package) bounds.push_back({package});
    std::string& specifier = bounds.back().specifier;
    if (specifiers_overlap(specifier, clause)) specifier = joint_specifier(specifier, clause);
  }
  const auto unmet = std::ranges::find_if(bounds, [](const StatedBound& each) {
    return meets_specifier(each.package->version, each.specifier) == false;
  });
  return unmet == bounds.end() ? std::nullopt : std::optional(*unmet);
}

}  // namespace stackmend::traceback
