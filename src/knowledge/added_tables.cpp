#include "knowledge/added_tables.h"

#include "base/error.h"
#include "base/format.h"
#include "knowledge/accelerator_rows.h"
#include "knowledge/adjustment_facts.h"
#include "knowledge/image_rows.h"
#include "knowledge/locations.h"
#include "knowledge/macos_facts.h"
#include "knowledge/native_facts.h"
#include "knowledge/python_facts.h"
#include "knowledge/rows.h"
#include "knowledge/wheel_facts.h"
#include "knowledge/windows_facts.h"

namespace stackmend {
namespace {

template <typename... Row>
struct RowKinds {
  static Strings names() { return {std::string(Row::k_kind)...}; }
  static void check(std::string_view kind, const Table& row) {
    ((kind == Row::k_kind ? static_cast<void>(decode_row<Row>(row)) : void()), ...);
  }
};
using AllRowKinds = RowKinds<ToolkitRow, AppleClangRow, GenerationRow, NvidiaGpusRow, UsageRow, FrameworkRow,
                             OptionalCudnnRow, PackageRow, OthersRow, ReleaseRow, BuildRow, PackageRuleRow,
                             AppleGpuRow, KnownBadRow, CompanionRow, AmdGpusRow, AmdFamilyRow, RocmRow,
                             IntelGpusRow, JetPackRow, JetsonChipRow, ImageRow, ImageFactsRow>;

using FactCheck = void (*)(const Table&);

template <typename Facts>
void check_facts(const Table& added) {
  Fields::decode<Facts>({&added});
}

// The files of data/ that a user may add to. The others hold code that runs, or say what a snapshot may
// reveal.
const std::map<std::string, FactCheck>& open_fact_files() {
  static const std::map<std::string, FactCheck> files = {{"adjustments", check_facts<AdjustmentFacts>},
                                                         {"locations", check_facts<LocationFacts>},
                                                         {"macos", check_facts<MacosFacts>},
                                                         {"native", check_facts<NativeFacts>},
                                                         {"python", check_facts<PythonFacts>},
                                                         {"standard_modules", check_facts<StandardModules>},
                                                         {"wheel_libraries", check_facts<WheelFacts>},
                                                         {"windows", check_facts<WindowsFacts>}};
  return files;
}

void check_at(const std::string& place, const std::function<void()>& check) {
  try {
    check();
  } catch (const InputError& error) {
    throw InputError(compose("{}: {}", place, error.what()));
  }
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
  for (const auto& each : open_fact_files()) kinds.push_back(each.first);
  for (auto& each : file.tables) {
    const std::string& kind = each.first;
    if (!includes(kinds, kind))
      throw InputError(compose("{}: {}", origin, no_such("kind of row", kind, kinds)));
    for (size_t number = 0; const Table& row : each.second) {
      const std::string place = compose("{}: [[{}]] number {}", origin, kind, ++number);
      if (open_fact_files().contains(kind)) {
        if (number > 1) throw InputError(compose("{}: write [{}] once, with single brackets", origin, kind));
        check_at(compose("{}: [{}]", origin, kind), [&] { open_fact_files().at(kind)(row); });
      } else if (kind == "rule" && is_log_rule(row)) {
        check_at(place, [&] { log_rules.emplace_back(row, place); });
      } else {
        check_at(place, [&] { AllRowKinds::check(kind, row); });
      }
    }
    if (kind == "rule") std::erase_if(each.second, is_log_rule);
  }
}

}  // namespace stackmend
