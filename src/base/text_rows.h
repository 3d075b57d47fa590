#pragma once

#include <concepts>

#include "base/text.h"

// The layout of a snapshot's longer answers: a row on each line, with tabs between its fields.
namespace stackmend {

// A text or a whole number.
struct RowField {
  template <std::convertible_to<std::string_view> Text>
  RowField(const Text& value) : text(value) {}
  template <std::integral Number>
  RowField(Number value) : number(static_cast<long long>(value)) {}

  std::string_view text;
  long long number = 0;  // written only if it is not 0
};

void add_row(std::string& rows, std::initializer_list<RowField> fields);

// A field that is absent reads as empty, or as 0.
class TextRow {
 public:
  explicit TextRow(std::string_view line) : m_line(line) {}

  std::string_view key() const { return before(m_line, "\t"); }
  std::string text(size_t field) const;
  long long number(size_t field) const;
  // Whether the field has this among its words.
  bool marks(size_t field, std::string_view word) const { return contains_word(raw(field), word); }

 private:
  std::string_view raw(size_t field) const;

  std::string_view m_line;
};

// They refer to the text.
std::vector<TextRow> text_rows(std::string_view rows);

// The words whose conditions hold, for `TextRow::marks`.
std::string marks_for(std::initializer_list<std::pair<bool, std::string_view>> words);

}  // namespace stackmend
