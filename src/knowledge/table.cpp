#include "knowledge/table.h"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "base/error.h"
#include "base/format.h"
#include "base/memo.h"
#include "knowledge/embedded.h"

namespace stackmend {
namespace {

Table convert(const toml::table& source);

void add_node(Table& table, const std::string& key, const toml::node& node) {
  if (const toml::array* array = node.as_array()) {
    if (array->empty()) table.values[key];
    for (const toml::node& element : *array) add_node(table, key, element);
  } else if (const toml::table* row = node.as_table()) {
    table.tables[key].push_back(convert(*row));
  } else if (const auto* text = node.as_string()) {
    table.values[key].push_back(text->get());
  } else if (const auto* integer = node.as_integer()) {
    table.values[key].push_back(std::to_string(integer->get()));
  } else if (const auto* real = node.as_floating_point()) {
    table.values[key].push_back(compose("{}", real->get()));
  } else if (const auto* boolean = node.as_boolean()) {
    table.values[key].emplace_back(boolean->get() ? "true" : "false");
  }
}

Table convert(const toml::table& source) {
  Table table;
  for (const auto& [key, node] : source) add_node(table, std::string(key.str()), node);
  return table;
}

template <typename Map>
const typename Map::mapped_type& find_or_empty(const Map& map, std::string_view key) {
  static const typename Map::mapped_type empty;
  const auto found = map.find(key);
  return found == map.end() ? empty : found->second;
}

}  // namespace

const std::string& Table::text(std::string_view key) const {
  static const std::string empty;
  const Strings& found = list(key);
  return found.empty() ? empty : found.front();
}

const Strings& Table::list(std::string_view key) const { return find_or_empty(values, key); }

const std::vector<Table>& Table::rows(std::string_view key) const { return find_or_empty(tables, key); }

Table parse_table(std::string_view toml, std::string_view origin) {
  try {
    return convert(toml::parse(toml));
  } catch (const toml::parse_error& error) {
    throw InputError(compose("{}:{}: {}", origin, error.source().begin.line, error.description()));
  }
}

const Table& embedded_table(const std::string& name) {
  static const Memo<Table> tables;
  return tables.get(name, [&] {
    for (const EmbeddedFile& file : embedded_files()) {
      if (file.name == name) return parse_table(file.contents, name);
    }
    throw std::logic_error("data/" + name + " is not embedded");
  });
}

}  // namespace stackmend
