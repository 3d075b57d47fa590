#include "base/text_rows.h"

#include <charconv>

namespace stackmend {
namespace {

// Within a field, ASCII's separators of units and records stand for these two.
constexpr char k_inner_tab = '\x1f';
constexpr char k_inner_line_end = '\x1e';

char* copy_field(std::string_view text, char* to) {
  text.copy(to, text.size());
  std::replace(to, to + text.size(), '\t', k_inner_tab);
  std::replace(to, to + text.size(), '\n', k_inner_line_end);
  return to + text.size();
}

}  // namespace

void add_row(std::string& rows, std::initializer_list<RowField> fields) {
  constexpr size_t k_most_digits = 20;
  size_t room = 1;
  for (const RowField& field : fields) room += (field.number != 0 ? k_most_digits : field.text.size()) + 1;
  rows.append(room, '\0');
  char* next = rows.data() + rows.size() - room;
  char* end = next;
  for (const RowField& field : fields) {
    if (field.number != 0) {
      end = next = std::to_chars(next, next + k_most_digits, field.number).ptr;
    } else if (!field.text.empty()) {
      end = next = copy_field(field.text, next);
    }
    *next++ = '\t';
  }
  *end = '\n';
  rows.resize(static_cast<size_t>(end - rows.data()) + 1);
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
