#pragma once

#include <memory>

#include "base/error.h"
#include "knowledge/row_reader.h"

namespace stackmend {

// The base of a struct whose members' initialisers read them from TOML, so that the struct is the schema. It
// may come from several tables, the one that prevails first: their lists and rows are joined.
class Fields {
 public:
  // Throws InputError for a key that no member reads, a value of the wrong form, or one that is lacking.
  template <typename Struct>
  static Struct decode(const std::vector<const Table*>& tables) {
    Struct result{Fields(tables)};
    result.Fields::finish();
    return result;
  }

 protected:
  using Form = RowReader::Form;
  using ListsByName = std::map<std::string, Strings, std::less<>>;

  Strings list(std::string_view key, Form form = Form::any) const;
  Strings required_list(std::string_view key, Form form = Form::any) const;
  std::string text(std::string_view key, Form form = Form::any) const;
  std::string required(std::string_view key, Form form = Form::any) const;
  bool flag(std::string_view key) const;
  // `[key]`, with any keys.
  ListsByName lists_by_name(std::string_view key) const;

  // `[key]`
  template <typename Struct>
  Struct section(std::string_view key) const {
    return decode_under<Struct>(key, tables(key));
  }

  // `[[key]]`. Rows that agree in `identity`, if it is given, are one.
  template <typename Struct>
  std::vector<Struct> rows(std::string_view key, std::string_view identity = {}) const {
    std::vector<Struct> result;
    for (const auto& group : groups(key, identity)) result.push_back(decode_under<Struct>(key, group));
    return result;
  }

 private:
  explicit Fields(const std::vector<const Table*>& tables);

  template <typename Struct>
  static Struct decode_under(std::string_view key, const std::vector<const Table*>& tables) {
    try {
      return decode<Struct>(tables);
    } catch (const InputError& error) {
      throw InputError(std::string(key) + ": " + error.what());
    }
  }

  std::vector<const Table*> tables(std::string_view key) const;
  std::vector<std::vector<const Table*>> groups(std::string_view key, std::string_view identity) const;
  void finish();

  std::shared_ptr<std::vector<RowReader>> m_readers;  // only while it is decoded
};

}  // namespace stackmend
