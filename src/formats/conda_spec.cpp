#include "formats/conda_spec.h"

#include <climits>
#include <compare>
#include <tuple>

namespace stackmend {
namespace {

// Ranks `dev` below other words, words below numbers, and `post` above everything.
using Piece = std::tuple<int, long long, std::string>;
using Component = std::vector<Piece>;

Piece piece_of(std::string_view text) {
  if (is_digit(text[0])) return {2, parse_number(text).value_or(LLONG_MAX), ""};
  return {text == "dev" ? 0 : text == "post" ? 3 : 1, 0, std::string(text)};
}

// The epoch, then the parts between dots. A local label is ignored.
std::vector<Component> components_of(std::string_view version) {
  const std::string text = lower(before(version, "+"));
  const std::string dotted = contains(text, "!") ? replace_all(text, "!", ".") : "0." + text;
  const std::string uniform = replace_all(replace_all(dotted, "_", "."), "-", ".");
  std::vector<Component> components;
  for (std::string_view part : split(uniform, '.')) {
    Component& component = components.emplace_back();
    if (!part.empty() && !is_digit(part[0])) component.push_back(piece_of("0"));
    while (!part.empty()) {
      size_t length = 1;
      while (length < part.size() && is_digit(part[length]) == is_digit(part[0])) ++length;
      component.push_back(piece_of(part.substr(0, length)));
      part.remove_prefix(length);
    }
  }
  return components;
}

Piece piece_at(const std::vector<Component>& version, size_t component, size_t piece) {
  return component < version.size() && piece < version[component].size() ? version[component][piece]
                                                                         : piece_of("0");
}

std::strong_ordering compare(const std::vector<Component>& left, const std::vector<Component>& right) {
  for (size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
    const size_t pieces =
        std::max(i < left.size() ? left[i].size() : 0, i < right.size() ? right[i].size() : 0);
    for (size_t j = 0; j < pieces; ++j) {
      if (const auto order = piece_at(left, i, j) <=> piece_at(right, i, j); std::is_neq(order)) return order;
    }
  }
  return std::strong_ordering::equal;
}

bool starts_with(const std::vector<Component>& version, const std::vector<Component>& prefix) {
  for (size_t i = 0; i < prefix.size(); ++i) {
    for (size_t j = 0; j < prefix[i].size(); ++j) {
      if (piece_at(version, i, j) != prefix[i][j]) return false;
    }
  }
  return true;
}

std::optional<bool> meets_clause(const std::vector<Component>& version, std::string_view clause) {
  const std::string_view relation = clause.substr(0, clause.find_first_not_of("<>=!~"));
  std::string_view operand = clause.substr(relation.size());
  const bool wildcard = operand.ends_with('*') || relation == "=";
  while (operand.ends_with('*') || operand.ends_with('.')) operand.remove_suffix(1);
  if (operand.empty()) return true;
  if (operand.find_first_of("*()^$[") != std::string_view::npos) return std::nullopt;
  std::vector<Component> bound = components_of(operand);
  const std::strong_ordering order = compare(version, bound);
  if (is_one_of(relation, {"", "=", "==", "!="})) {
    return (wildcard ? starts_with(version, bound) : std::is_eq(order)) == (relation != "!=");
  }
  if (relation == ">=") return std::is_gteq(order);
  if (relation == "<=") return std::is_lteq(order);
  if (relation == ">") return std::is_gt(order);
  if (relation == "<") return std::is_lt(order);
  if (relation != "~=") return std::nullopt;
  bound.pop_back();
  return std::is_gteq(order) && starts_with(version, bound);
}

}  // namespace

CondaSpec parse_conda_spec(std::string_view line) {
  line = trim(line);
  const size_t name_end = std::min(line.find_first_of(" <>=!~["), line.size());
  std::vector<std::string_view> words = split_words(line.substr(name_end));
  words.resize(1);
  return {std::string(line.substr(0, name_end)), std::string(words[0])};
}

std::optional<bool> meets_conda_bound(std::string_view version, std::string_view bound) {
  const std::vector<Component> components = components_of(version);
  bool any = false;
  for (const std::string_view alternative : split(bound, '|')) {
    bool all = true;
    for (const std::string_view clause : split(alternative, ',')) {
      const std::optional<bool> met = meets_clause(components, clause);
      if (!met) return std::nullopt;
      all &= *met;
    }
    any |= all;
  }
  return any;
}

}  // namespace stackmend
