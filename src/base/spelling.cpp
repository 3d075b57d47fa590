#include "base/spelling.h"

#include <numeric>

namespace stackmend {

size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> two_back(right.size() + 1);
  std::vector<size_t> previous(right.size() + 1);
  std::vector<size_t> row(right.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (size_t i = 1; i <= left.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      const size_t substitution = previous[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, substitution});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], two_back[j - 2] + 1);
      }
    }
    two_back.swap(previous);
    previous.swap(row);
  }
  return previous[right.size()];
}

Strings near_names(std::string_view name, const Strings& candidates, size_t most) {
  const size_t allowed = name.size() < 3 ? 0 : name.size() < 7 ? 1 : 2;
  const std::string wanted = lower(name);
  std::vector<std::pair<size_t, std::string>> scored;
  for (const std::string& candidate : candidates) {
    if (candidate == name || candidate.size() > name.size() + allowed ||
        name.size() > candidate.size() + allowed) {
      continue;
    }
    const size_t distance = edit_distance(wanted, lower(candidate));
    // A name that only became private is the likeliest renaming of all.
    const bool made_private = candidate.starts_with('_') && candidate.substr(1) == name;
    if (distance <= allowed) add_once(scored, std::pair(made_private ? 0 : distance, candidate));
  }
  std::sort(scored.begin(), scored.end());
  Strings names;
  for (size_t i = 0; i < scored.size() && i < most; ++i) names.push_back(scored[i].second);
  return names;
}

}  // namespace stackmend
