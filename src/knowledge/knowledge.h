#pragma once

#include <any>
#include <functional>
#include <memory>

#include "knowledge/row_reader.h"

namespace stackmend {

class LogRule;

template <typename Row>
using Rows = std::vector<const Row*>;

// The tables of data/, with those that a user added. Nothing is parsed before it is asked for. Copies are
// cheap, and what they hand out lasts as long as one of them does.
class Knowledge {
 public:
  Knowledge();

  // Throws InputError for a later schema, a kind of row or a field that does not exist, or a malformed value.
  void extend(std::string_view toml, std::string_view origin);

  template <typename Row>
  Rows<Row> rows() const {
    const std::any& all = decoded(Row::k_kind, Row::k_files, [](const Rows<Table>& tables) {
      std::vector<Row> result;
      result.reserve(tables.size());
      for (const Table* table : tables) result.push_back(decode_row<Row>(*table));
      return std::any(std::move(result));
    });
    Rows<Row> found;
    for (const Row& row : std::any_cast<const std::vector<Row>&>(all)) found.push_back(&row);
    return found;
  }

  template <typename Row>
  Rows<Row> rows_named(std::string_view name) const {
    Rows<Row> found = rows<Row>();
    std::erase_if(found, [&](const Row* row) { return row->name != name; });
    return found;
  }

  Rows<LogRule> log_rules() const;
  // data/NAME.toml and what users' files have under [NAME], for Fields::decode.
  Rows<Table> facts(const std::string& name) const;

 private:
  struct State;

  const std::any& decoded(std::string_view kind, std::string_view files,
                          const std::function<std::any(const Rows<Table>&)>& decode) const;

  std::shared_ptr<const State> m_state;
};

// That of this process. What is derived from it is kept, so a front end sets it once, before any operation.
const Knowledge& knowledge();
void use_knowledge(Knowledge extended);

}  // namespace stackmend
