#include "knowledge/codes.h"

#include "knowledge/table.h"

namespace stackmend {

const std::vector<FindingCode>& finding_codes() {
  static const std::vector<FindingCode> codes = [] {
    std::vector<FindingCode> result;
    for (const Table& row : embedded_table("codes.toml").rows("code")) {
      result.push_back({row.text("name"), row.text("family"), row.text("meaning"), row.text("repair")});
    }
    return result;
  }();
  return codes;
}

}  // namespace stackmend
