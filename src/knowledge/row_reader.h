#pragma once

#include "knowledge/table.h"

namespace stackmend {

// Decodes one row. The fields that are asked for are its schema: `finish` refuses any other.
class RowReader {
 public:
  enum class Form { any, version, capability, target, amd_target };

  explicit RowReader(const Table& row) : m_row(row) {}

  std::string text(std::string_view key, Form form = Form::any);
  const Strings& list(std::string_view key, Form form = Form::any);
  bool flag(std::string_view key, bool otherwise = false);
  const std::vector<Table>& rows(std::string_view key);

  // `names` are in the order of the enumeration.
  template <typename Enum>
  std::optional<Enum> choice(std::string_view key, const Strings& names) {
    const auto found = std::ranges::find(names, one_of(key, names));
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
  }
  // Empty if it is absent.
  std::string one_of(std::string_view key, const Strings& names);

  void require(std::initializer_list<std::string_view> keys);
  void refuse(std::string fault);
  // Throws InputError for an unknown field, or else for the first other fault.
  void finish() const;

 private:
  const Table& m_row;
  Strings m_known;
  std::optional<std::string> m_fault;
};

struct SourcedRow {
  std::string source;
  bool confirmed = true;  // false for a second-hand fact
};

// Throws InputError for a field that does not exist, or a value of the wrong form.
template <typename Row>
Row decode_row(const Table& table) {
  RowReader reader(table);
  Row row;
  row.source = reader.text("source");
  row.confirmed = reader.flag("confirmed", /*otherwise=*/true);
  row.read(reader);
  reader.finish();
  return row;
}

// "there is no field `nmae`; did you mean name?"
std::string no_such(std::string_view what, const std::string& name, const Strings& known);

}  // namespace stackmend
