#pragma once

#include <optional>

#include "base/version.h"
#include "formats/python/syntax.h"

namespace stackmend::python {

inline constexpr Series k_oldest_series = 207;
inline constexpr Series k_newest_series = 315;

Series series_of(const Version& python);
// "3.11"
std::string name_of_series(Series series);

// Why one Python refuses a file.
struct SyntaxFault {
  uint32_t line = 0;
  std::optional<Feature> feature;  // nothing where no Python takes the line
};

// Which Pythons take a file, by all of its text.
struct Dialect {
  uint32_t error_line = 0;
  bool is_too_deep = false;  // nested beyond the parser's limit at `error_line`, so nothing is known
  std::vector<FeatureUse> features;

  // Nothing also where that cannot be told.
  std::optional<SyntaxFault> fault_under(Series python) const;
};

Dialect dialect_of(std::string_view source);

// The first feature that this Python lacks, for a file that is read by the thousand: its functions are parsed
// only if something hints at one.
std::optional<FeatureUse> first_lacking_feature(const SyntaxTree& tree, Series python);

}  // namespace stackmend::python
