#include "locate/programs.h"

#include "base/drive_path.h"
#include "base/path.h"
#include "locate/prefixes.h"
#include "locate/visual_studio.h"

namespace stackmend {

std::string find_on_path(const Machine& machine, std::string_view command) {
  const std::string path = machine.variable("PATH");
  for (const std::string& directory : split_directory_list(path)) {
    std::string candidate = join_path(join_path(machine.working_directory, directory), command);
    if (machine.os == Os::windows && !lower(command).ends_with(".exe")) candidate += ".exe";
    if (candidate.starts_with('/') && machine.files.is_file(candidate)) return candidate;
  }
  return "";
}

bool is_compiler(std::string_view name) {
  const size_t dash = name.rfind('-');
  if (dash != std::string_view::npos && dash + 1 < name.size() && is_digit(name[dash + 1]))
    name = name.substr(0, dash);
  // A prefix is a target such as x86_64-linux-gnu; `git-clang` or `ld-cc` would be something else.
  const bool has_target = std::count(name.begin(), name.end(), '-') >= 2 && !name.starts_with('-');
  return includes(location_facts().compilers, has_target ? name.substr(name.rfind('-') + 1) : name);
}

std::map<std::string, std::string> compilers_on_path(const FileView& files, const std::string& search_path) {
  std::map<std::string, std::string> compilers;
  for (const std::string& directory : directories_of(search_path)) {
    for (const DirectoryEntry& entry : files.list(directory).value_or(Listing())) {
      if (entry.kind == FileKind::file && is_compiler(entry.name))
        compilers.try_emplace(entry.name, join_path(directory, entry.name));
    }
  }
  return compilers;
}

Strings installed_cxx_compilers(const Machine& machine) {
  Strings directories = directories_of(machine.variable("PATH"));
  for (const std::string& pattern : location_facts().compiler_folders) {
    for (const std::string& directory : machine.files.glob(pattern)) add_once(directories, directory);
  }
  std::vector<std::tuple<bool, long long, std::string>> found;
  Strings seen;
  for (const std::string& directory : directories) {
    for (const auto& [name, path] : compilers_on_path(machine.files, directory)) {
      const std::string real = machine.files.real_path(path);
      if (!contains(name, "g++") || includes(seen, real) || contains(real, "ccache")) continue;
      if (contains(name, "-linux-") && !name.starts_with(machine.architecture)) continue;
      seen.push_back(real);
      found.emplace_back(contains(real, "clang"), -parse_number(after(name, "++-")).value_or(0), path);
    }
  }
  std::sort(found.begin(), found.end());
  Strings paths;
  for (const auto& each : found) paths.push_back(std::get<2>(each));
  return paths;
}

Strings versioned_cxx_compilers(const Machine& machine) {
  Strings paths;
  for (const std::string& studio : machine.os == Os::windows ? visual_studios(machine) : Strings())
    std::ranges::move(machine.files.glob(studio + "/VC/Tools/MSVC/*/bin/Host*64/x64/cl.exe"),
                      std::back_inserter(paths));
  std::ranges::move(machine.files.glob("/usr/bin/g++-[0-9]*"), std::back_inserter(paths));
  return paths;
}

}  // namespace stackmend
