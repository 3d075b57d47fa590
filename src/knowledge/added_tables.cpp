#include "knowledge/added_tables.h"

#include "base/error.h"
#include "base/format.h"
#include "base/version.h"
#include "knowledge/rows.h"

namespace stackmend {
namespace {

template <typename... Row>
struct RowKinds {
  static Strings names() { return {std::string(Row::k_kind)...}; }
  static void check(std::string_view kind, const Table& row) {
    ((kind == Row::k_kind ? static_cast<void>(decode_row<Row>(row)) : void()), ...);
  }
};
using AllRowKinds =
    RowKinds<ToolkitRow, AppleClangRow, GenerationRow, CardsRow, UsageRow, FrameworkRow, OptionalCudnnRow,
             PackageRow, OthersRow, ReleaseRow, BuildRow, PackageRuleRow, AppleGpuRow, KnownBadRow>;

// The files of data/ that a user may add to. The others hold code that runs, or say what a snapshot may
// reveal.
Strings open_fact_files() {
  return {"adjustments", "locations",        "macos",           "native",
          "python",      "standard_modules", "wheel_libraries", "windows"};
}

bool has_modules_as_keys(std::string_view section) {
  return is_one_of(section, {"packages", "second_modules", "needs_library"});
}

bool is_fact_section(std::string_view name) {
  return has_modules_as_keys(name) || is_one_of(name, {"driver", "openmp", "linux"});
}

void check_at(const std::string& place, const std::function<void()>& check) {
  try {
    check();
  } catch (const InputError& error) {
    throw InputError(compose("{}: {}", place, error.what()));
  }
}

// The built-in tables are the schema: of the keys, of which hold versions, and of which a row cannot lack.
void check_facts(const Table& added, const std::vector<Table>& models, bool is_row) {
  Table all;
  for (const Table& model : models) append_facts(all, model);
  RowReader reader(added);
  reader.text("source");
  for (const auto& [name, values] : all.values) {
    const std::string& key = name;
    const bool are_versions = !values.empty() && std::ranges::all_of(values, [](const std::string& value) {
      return Version::parse(value).has_value();
    });
    reader.list(key, are_versions ? RowReader::Form::version : RowReader::Form::any);
    const bool is_in_all =
        std::ranges::none_of(models, [&](const Table& model) { return model.list(key).empty(); });
    if (is_row && is_in_all && key != "source") reader.require({key});
  }
  for (const auto& each : all.tables) {
    if (has_modules_as_keys(each.first)) {
      reader.rows(each.first);
      continue;
    }
    for (const Table& row : reader.rows(each.first))
      check_at(each.first, [&] { check_facts(row, each.second, !is_fact_section(each.first)); });
  }
  reader.finish();
}

// A rule about packages has a `name` and none of these.
bool is_log_rule(const Table& row) { return row.has("match") || row.has("code") || row.has("summary"); }

void check_edition(const Table& file) {
  const Table& own = embedded_table("edition.toml");
  const std::optional<long long> schema = parse_number(file.text("schema"));
  if (file.has("schema") && schema < 1)
    throw InputError(compose("schema is `{}`, and should be a number such as 1", file.text("schema")));
  if (schema > parse_number(own.text("schema"))) {
    throw InputError(compose(
        "it has schema {}, and this stackmend reads schema {} (its tables are of {}); upgrade stackmend",
        *schema, own.text("schema"), own.text("date")));
  }
  if (file.has("date") && !matches_glob("[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]", file.text("date")))
    throw InputError(compose("date is `{}`, and should be in quotes, such as \"{}\"", file.text("date"),
                             own.text("date")));
  for (const auto& each : file.values) {
    if (!is_one_of(each.first, {"schema", "date"}))
      throw InputError(compose("`{}` belongs under a heading such as [[release]]", each.first));
  }
}

}  // namespace

AddedTables::AddedTables(std::string_view toml, std::string_view origin) : file(parse_table(toml, origin)) {
  check_at(std::string(origin), [&] { check_edition(file); });
  is_outdated = file.has("date") && file.text("date") < embedded_table("edition.toml").text("date");
  Strings kinds = AllRowKinds::names();
  for (const std::string& name : open_fact_files()) kinds.push_back(name);
  for (auto& each : file.tables) {
    const std::string& kind = each.first;
    if (!includes(kinds, kind))
      throw InputError(compose("{}: {}", origin, no_such("kind of row", kind, kinds)));
    for (size_t number = 0; const Table& row : each.second) {
      const std::string place = compose("{}: [[{}]] number {}", origin, kind, ++number);
      if (includes(open_fact_files(), kind)) {
        if (number > 1) throw InputError(compose("{}: write [{}] once, with single brackets", origin, kind));
        check_at(compose("{}: [{}]", origin, kind),
                 [&] { check_facts(row, {embedded_table(kind + ".toml")}, /*is_row=*/false); });
      } else if (kind == "rule" && is_log_rule(row)) {
        check_at(place, [&] { log_rules.emplace_back(row, place); });
      } else {
        check_at(place, [&] { AllRowKinds::check(kind, row); });
      }
    }
    if (kind == "rule") std::erase_if(each.second, is_log_rule);
  }
}

void append_facts(Table& facts, const Table& more) {
  for (const auto& [key, values] : more.values) {
    Strings& known = facts.values[key];
    known.insert(known.end(), values.begin(), values.end());
  }
  for (const auto& [key, rows] : more.tables) {
    std::vector<Table>& known = facts.tables[key];
    if (is_fact_section(key) && !known.empty()) {
      append_facts(known.front(), rows.front());
    } else {
      known.insert(known.end(), rows.begin(), rows.end());
    }
  }
}

}  // namespace stackmend
