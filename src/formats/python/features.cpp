// Source: the "What's New" pages of Python 3.0 to 3.15.
#include "formats/python/features.h"

#include <algorithm>
#include <array>

namespace stackmend::python {

const FeatureFacts& facts_of(Feature feature) {
  // In the order of Feature.
  static constexpr std::array k_facts = std::to_array<FeatureFacts>({
      {"a `print` statement", "print", 0, 300},
      {"an `exec` statement", "exec", 0, 300},
      {"backticks for `repr`", "`", 0, 300},
      {"the operator `<>`", "<>", 0, 300},
      {"`raise Type, value`", "raise", 0, 300},
      {"an octal number without `0o`", "", 0, 300},
      {"a number that ends in `L`", "", 0, 300},
      {"a string with the prefix `ur`", "", 0, 300},
      {"a string with a malformed `\\u`, `\\U` or `\\N`, as in a Windows path", "\\", 0, 300},
      {"a tuple as a parameter", "", 0, 300},
      {"indentation that mixes tabs and spaces", "", 0, 300},
      {"`True`, `False` or `None` as a name", "", 0, 300},
      {"a tuple without brackets in a comprehension", "", 0, 300},
      {"`except Type, name`", "except", 0, 300, 314},
      {"`async` or `await` as a name", "async", 0, 307},
      {"an annotation", "", 300},
      {"a keyword-only parameter", "*", 300},
      {"`nonlocal`", "nonlocal", 300},
      {"a starred target", "*", 300},
      {"`raise ... from`", "from", 300},
      {"`yield from`", "yield from", 303},
      {"`async def`", "async", 305},
      {"the operator `@`", "@", 305},
      {"an f-string", "", 306},
      {"an annotated variable", "", 306},
      {"`_` in a number", "", 306},
      {"`from __future__ import annotations`", "annotations", 307},
      {"the operator `:=`", ":=", 308},
      {"a positional-only parameter", "/", 308},
      {"brackets around the items of `with`", "with", 309},
      {"a `match` statement", "match", 310},
      {"`except*`", "except", 311},
      {"`*` in a subscript", "*", 311},
      {"type parameters or a `type` statement", "", 312},
      {"an f-string whose field holds its own quote, a backslash or a line break", "", 312},
      {"a default for a type parameter", "", 313},
      {"a t-string", "", 314},
      {"a lazy import", "lazy", 315},
      {"`*` in a comprehension", "*", 315},
  });
  static_assert(k_facts.size() == static_cast<size_t>(Feature::starred_comprehension) + 1);
  return k_facts.at(static_cast<size_t>(feature));
}

std::optional<Feature> feature_described_as(std::string_view description) {
  for (int i = 0; i <= static_cast<int>(Feature::starred_comprehension); ++i) {
    if (facts_of(static_cast<Feature>(i)).description == description) return static_cast<Feature>(i);
  }
  return std::nullopt;
}

void note_use(std::vector<FeatureUse>& uses, FeatureUse use) {
  const auto known = std::ranges::find(uses, use.feature, &FeatureUse::feature);
  if (known == uses.end()) return uses.push_back(use);
  known->line = std::min(known->line, use.line);
}

}  // namespace stackmend::python
