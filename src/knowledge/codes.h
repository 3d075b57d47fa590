#pragma once

#include "model/code.h"

namespace stackmend {

// The head of data/codes.toml explains each.
enum class Trait {
  fails_import,
  names_module,
  may_be_damage,
  not_in_files,
  of_driver,
  needs_other_build,
  calls_for_plan,
  needs_package_change,
  has_build_fix
};

struct FindingCode {
  std::string name;
  std::string family;
  std::string meaning;
  std::string repair;
  std::vector<Trait> traits;
};

// In the order of Code.
const std::vector<FindingCode>& finding_codes();
const FindingCode& facts_of(Code code);
bool has_trait(Code code, Trait trait);

}  // namespace stackmend
