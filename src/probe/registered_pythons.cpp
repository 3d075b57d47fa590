#include "probe/registered_pythons.h"

#include <tuple>

#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "base/version.h"
#include "host/this_system.h"

namespace stackmend {

Strings registered_pythons() {
  std::vector<std::tuple<bool, std::optional<Version>, std::string>> found;
  for (const std::string root :
       {R"(HKCU\Software\Python)", R"(HKLM\Software\Python)", R"(HKLM\Software\WOW6432Node\Python)"}) {
    for (const std::string& company : registry_subkeys(root)) {
      for (const std::string& tag : registry_subkeys(compose("{}\\{}", root, company))) {
        const std::string key = compose(R"({}\{}\{}\InstallPath)", root, company, tag);
        std::string path = to_drive_path(registry_text(key, "ExecutablePath"));
        if (path.empty()) path = join_path(to_drive_path(registry_text(key, "")), "python.exe");
        if (path.starts_with('/'))
          found.emplace_back(company == "PythonCore", Version::parse(before(tag, "-")), path);
      }
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& left, const auto& right) {
    return std::tie(std::get<0>(left), std::get<1>(left)) > std::tie(std::get<0>(right), std::get<1>(right));
  });
  Strings paths;
  for (const auto& each : found) paths.push_back(std::get<2>(each));
  return paths;
}

}  // namespace stackmend
