#include "locate/files.h"

#include "base/path.h"
#include "locate/prefixes.h"
#include "locate/survey.h"

namespace stackmend {

Located locate_header(const Machine& machine, std::string_view name, Strings named, const Strings& prefixes) {
  constexpr size_t k_deepest_header = 6;
  Located result{.searched = std::move(named)};
  for (std::string& directory : usual_directories(machine, prefixes, {"include", "*core/include"}))
    add_once(result.searched, std::move(directory));
  result.searched.insert(result.searched.end(), prefixes.begin(), prefixes.end());
  Survey survey(machine.files, {result.searched}, k_deepest_header);
  survey.walk([&](const SurveyedDirectory& directory) {
    if (directory.has_file(name)) result.found.push_back(join_path(directory.path, name));
    return false;
  });
  result.is_complete = survey.is_complete();
  return result;
}

Located locate_library(const Machine& machine, std::string_view name, std::string_view stem, Strings named,
                       const Strings& prefixes) {
  Located result{.searched = std::move(named)};
  for (const std::string& directory : usual_directories(
           machine, prefixes,
           {"", "lib", "lib64", "lib/*-linux-*", "lib/*-linux-*/*/serial", "lib64/stubs", "lib/stubs"}))
    add_once(result.searched, normal_path(directory));
  for (const std::string& directory : result.searched) {
    for (const DirectoryEntry& entry : machine.files.list(directory).value_or(Listing())) {
      if (entry.kind == FileKind::file && (entry.name == name || entry.name.starts_with(stem)))
        result.found.push_back(join_path(directory, entry.name));
    }
  }
  return result;
}

Located locate_program(const Machine& machine, std::string_view name, const Strings& prefixes) {
  Located result{.searched = usual_directories(machine, prefixes, {"bin"})};
  for (const std::string& directory : result.searched) {
    if (machine.files.is_file(join_path(directory, name))) result.found.push_back(join_path(directory, name));
  }
  return result;
}

}  // namespace stackmend
