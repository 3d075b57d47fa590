#include "knowledge/fields.h"

namespace stackmend {

Fields::Fields(const std::vector<const Table*>& tables) : m_readers(new std::vector<RowReader>) {
  for (const Table* table : tables) m_readers->emplace_back(*table).text("source");
}

Strings Fields::list(std::string_view key, Form form) const {
  Strings all;
  for (RowReader& reader : *m_readers) std::ranges::copy(reader.list(key, form), std::back_inserter(all));
  return all;
}

Strings Fields::required_list(std::string_view key, Form form) const {
  Strings all = list(key, form);
  if (all.empty()) m_readers->front().require({key});
  return all;
}

std::string Fields::text(std::string_view key, Form form) const {
  const Strings all = list(key, form);
  return all.empty() ? "" : all.front();
}

std::string Fields::required(std::string_view key, Form form) const {
  required_list(key, form);
  return text(key);
}

bool Fields::flag(std::string_view key) const {
  for (RowReader& reader : *m_readers) reader.flag(key);
  return text(key) == "true";
}

Fields::ListsByName Fields::lists_by_name(std::string_view key) const {
  ListsByName all;
  for (const Table* table : tables(key)) {
    for (const auto& [name, values] : table->values) std::ranges::copy(values, std::back_inserter(all[name]));
  }
  return all;
}

std::vector<const Table*> Fields::tables(std::string_view key) const {
  std::vector<const Table*> all;
  for (RowReader& reader : *m_readers) {
    for (const Table& row : reader.rows(key)) all.push_back(&row);
  }
  return all;
}

// A user's row precedes the built-in one of its name, and only adds to it: that one keeps its place and its
// values.
std::vector<std::vector<const Table*>> Fields::groups(std::string_view key, std::string_view identity) const {
  std::vector<std::vector<const Table*>> all;
  for (const Table* row : tables(key)) {
    std::vector<const Table*> group = {row};
    const auto same = std::ranges::find_if(all, [&](const std::vector<const Table*>& other) {
      return !identity.empty() && other.front()->text(identity) == row->text(identity);
    });
    if (same != all.end()) {
      group.insert(group.end(), same->begin(), same->end());
      all.erase(same);
    }
    all.push_back(std::move(group));
  }
  return all;
}

void Fields::finish() {
  for (const RowReader& reader : *m_readers) reader.finish();
  m_readers.reset();
}

}  // namespace stackmend
