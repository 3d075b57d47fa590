#pragma once

#include <string>
#include <vector>

namespace stackmend {

struct FindingCode {
  std::string name;
  std::string family;
  std::string meaning;
  std::string repair;
};

const std::vector<FindingCode>& finding_codes();

}  // namespace stackmend
