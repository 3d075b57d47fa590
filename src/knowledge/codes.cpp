#include "knowledge/codes.h"

#include <stdexcept>

#include "knowledge/table.h"

namespace stackmend {
namespace {

Trait trait_named(const std::string& name) {
  constexpr std::string_view k_names[] = {
      "fails_import",      "names_module",   "may_be_damage",        "not_in_files", "of_driver",
      "needs_other_build", "calls_for_plan", "needs_package_change", "has_build_fix"};
  const auto found = std::ranges::find(k_names, name);
  if (found == std::end(k_names)) throw std::logic_error("data/codes.toml has the unknown trait " + name);
  return static_cast<Trait>(found - std::begin(k_names));
}

}  // namespace

const std::vector<FindingCode>& finding_codes() {
  static const std::vector<FindingCode> codes = [] {
    std::vector<FindingCode> result;
    for (const Table& row : embedded_table("codes.toml").rows("code")) {
      result.push_back({row.text("name"), row.text("family"), row.text("meaning"), row.text("repair")});
      for (const std::string& name : row.list("traits")) result.back().traits.push_back(trait_named(name));
    }
    return result;
  }();
  return codes;
}

const FindingCode& facts_of(Code code) { return finding_codes().at(static_cast<size_t>(code)); }

bool has_trait(Code code, Trait trait) { return includes(facts_of(code).traits, trait); }

}  // namespace stackmend
