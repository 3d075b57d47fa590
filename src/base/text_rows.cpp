#include "base/text_rows.h"

#include <array>
#include <charconv>

#include "base/byte_block.h"

namespace stackmend {
namespace {

// Within a field, ASCII's separators of units and records stand for these two.
constexpr char k_inner_tab = '\x1f';
constexpr char k_inner_line_end = '\x1e';

}  // namespace

void add_row(std::string& rows, std::initializer_list<RowField> fields) {
  size_t end = rows.size();
  for (const RowField& field : fields) {
    const size_t start = rows.size();
    if (field.number != 0) {
      std::array<char, 24> digits{};
      rows.append(digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), field.number).ptr);
    } else {
      rows += field.text;
      for (size_t at = start; (at = find_any<'\t', '\n'>(rows, at)) < rows.size();)
        rows[at] = rows[at] == '\t' ? k_inner_tab : k_inner_line_end;
    }
    if (rows.size() > start) end = rows.size();
    rows += '\t';
  }
  rows.resize(end);
  rows += '\n';
}

std::string_view TextRow::raw(size_t field) const {
  std::string_view rest = m_line;
  for (; field > 0; --field) rest = after(rest, "\t");
  return before(rest, "\t");
}

std::string TextRow::text(size_t field) const {
  std::string value(raw(field));
  for (char& c : value) c = c == k_inner_tab ? '\t' : c == k_inner_line_end ? '\n' : c;
  return value;
}

long long TextRow::number(size_t field) const { return parse_number(raw(field)).value_or(0); }

std::vector<TextRow> text_rows(std::string_view rows) {
  std::vector<TextRow> result;
  for (; !rows.empty(); rows = after(rows, "\n")) result.emplace_back(before(rows, "\n"));
  return result;
}

std::string marks_for(std::initializer_list<std::pair<bool, std::string_view>> words) {
  std::string text;
  for (const auto& [holds, word] : words) {
    if (holds) text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

}  // namespace stackmend
