#pragma once

#include <functional>
#include <map>

#include "base/text.h"

namespace stackmend {

// What a pattern's named parts matched.
using LogFields = std::map<std::string, std::string, std::less<>>;

struct PatternMatch {
  size_t begin = 0;
  size_t end = 0;
  LogFields fields;
};

// The patterns of data/logs are RE2 over bytes, with these additions:
// - a space matches any white space, a line break included, and ^ and $ match at every line;
// - {name} captures the phrase `name` of phrases.toml, {field:name} captures it under another name, and
//   {:name} only matches it.
// Each is compiled when it is first used, because a short log needs only a few of them.
std::optional<PatternMatch> find_pattern(const std::string& pattern, std::string_view text, size_t from = 0,
                                         size_t to = std::string_view::npos);
bool has_pattern(const std::string& pattern, std::string_view text);
// For a long pattern that is tried on millions of lines, where looking it up each time would cost most.
std::function<bool(std::string_view)> pattern_test(const std::string& pattern);

// The pattern with its phrases written out.
std::string expand_phrases(std::string_view pattern);

}  // namespace stackmend
