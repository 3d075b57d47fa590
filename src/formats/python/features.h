#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The parts of Python's grammar that only some versions have. The parser reads them all, and notes each.
namespace stackmend::python {

enum class Feature : uint8_t {
  print_statement,
  exec_statement,
  backticks,
  diamond,
  raise_comma,
  old_octal,
  long_literal,
  raw_unicode_string,
  broken_escape,
  tuple_parameter,
  mixed_tabs,
  constant_as_name,
  bare_tuple_in_comprehension,
  except_comma,
  async_as_name,
  annotation,
  keyword_only,
  nonlocal,
  starred_target,
  raise_from,
  yield_from,
  async_def,
  matrix_product,
  formatted_string,
  variable_annotation,
  digit_separator,
  postponed_annotations,
  walrus,
  positional_only,
  bracketed_with,
  match,
  except_star,
  starred_index,
  type_parameters,
  free_formatted_string,
  type_parameter_default,
  template_string,
  lazy_import,
  starred_comprehension,
};

// A series of Python as one number: 207, 311.
using Series = int;

struct FeatureFacts {
  std::string_view description;  // "a `print` statement"
  std::string_view spelling;     // what to point at in the line; may be empty
  Series added_in = 0;
  Series removed_in = 0;
  Series back_in = 0;

  bool is_in(Series python) const {
    const bool is_removed = removed_in != 0 && python >= removed_in && (back_in == 0 || python < back_in);
    return python >= added_in && !is_removed;
  }
};

const FeatureFacts& facts_of(Feature feature);

// By its description, which is how a snapshot stores it.
std::optional<Feature> feature_described_as(std::string_view description);

struct FeatureUse {
  Feature feature{};
  uint32_t line = 0;
};

// Keeps the first use of each feature.
void note_use(std::vector<FeatureUse>& uses, FeatureUse use);

}  // namespace stackmend::python
