#include "locate/prefixes.h"

#include "base/drive_path.h"
#include "base/path.h"
#include "base/windows_path.h"

namespace stackmend {
namespace {

Strings directories_matching(const Machine& machine, const std::string& pattern) {
  if (!pattern.starts_with('~')) return machine.files.glob(pattern);
  const std::string home = machine.variable("HOME");
  return home.starts_with('/') ? machine.files.glob(home + pattern.substr(1)) : Strings();
}

// Every environment variable that names an installation.
Strings prefix_variables() {
  Strings names;
  for (const InstallRoot& root : location_facts().roots)
    names.insert(names.end(), root.variables.begin(), root.variables.end());
  for (const std::string& name : location_facts().prefix_variables) names.push_back(name);
  return names;
}

}  // namespace

void PrefixSearch::add(Prefix prefix) {
  if (!prefix.directory.starts_with('/') || !m_machine.files.is_directory(prefix.directory)) return;
  std::string real = m_machine.files.real_path(prefix.directory);
  if (includes(m_real_paths, real)) return;
  m_real_paths.push_back(std::move(real));
  prefix.directory = normal_path(prefix.directory);
  m_prefixes.push_back(std::move(prefix));
}

void PrefixSearch::add_matching(const std::string& pattern, const std::string& found_by) {
  for (const std::string& directory : directories_matching(m_machine, pattern)) add({directory, found_by});
}

void PrefixSearch::add_named_by_variables(const InstallRoot& root) {
  for (const std::string& name : root.variables) add({m_machine.variable(name), name});
}

void PrefixSearch::add_usual(const InstallRoot& root) {
  for (const std::string& pattern : m_machine.os == Os::windows ? root.windows_prefixes : Strings()) {
    // NVIDIA's installer points CUDA_PATH at the last one, which is mostly the newest.
    Strings directories = m_machine.files.glob(pattern);
    std::ranges::sort(directories, [](const std::string& left, const std::string& right) {
      return Version::parse(file_name(left).substr(1)) > Version::parse(file_name(right).substr(1));
    });
    for (const std::string& directory : directories) add({directory});
  }
  for (const std::string& pattern : root.prefixes) add_matching(pattern);
}

Strings directories_of(const std::string& list) {
  Strings directories;
  for (const std::string& entry : split_directory_list(list)) {
    if (entry.starts_with('/')) add_once(directories, normal_path(entry));
  }
  return directories;
}

Strings usual_directories(const Machine& machine, Strings prefixes,
                          std::initializer_list<std::string_view> names) {
  for (const std::string& prefix : Strings(prefixes)) {
    for (const char* packages : {"lib/python*/site-packages/*", "lib/python*/site-packages/nvidia/*"}) {
      for (std::string& each : machine.files.glob(join_path(prefix, packages)))
        prefixes.push_back(std::move(each));
    }
  }
  for (const std::string& variable : prefix_variables()) {
    for (std::string& each : directories_of(machine.variable(variable))) add_once(prefixes, std::move(each));
  }
  for (const std::string& pattern : location_facts().prefixes) {
    for (std::string& each : directories_matching(machine, pattern)) add_once(prefixes, std::move(each));
  }
  Strings directories;
  for (const std::string& prefix : prefixes) {
    for (const std::string_view name : names) {
      for (std::string& each : machine.files.glob(join_path(prefix, name)))
        directories.push_back(std::move(each));
    }
  }
  return directories;
}

Strings toolkit_library_directories(const Machine& machine, Os os) {
  const bool is_windows = os == Os::windows;
  Strings prefixes;
  for (const std::string& variable : prefix_variables()) {
    const std::string value = machine.variable(variable);
    for (const std::string& entry : is_windows ? split_windows_list(value) : directories_of(value))
      add_once(prefixes, entry);
  }
  Strings directories;
  const auto add_under = [&](const Strings& parents) {
    for (const std::string& prefix : parents) {
      if (is_windows) directories.insert(directories.end(), {prefix + "/bin", prefix + "/bin/x64"});
      directories.push_back(prefix + (os == Os::linux ? "/lib*" : "/lib"));
    }
  };
  add_under(prefixes);
  if (os == Os::linux) return directories;
  for (const InstallRoot& root : location_facts().roots) {
    if (is_windows) add_under(root.windows_prefixes);
    for (const std::string& pattern : is_windows ? root.windows_libraries : root.macos_libraries)
      directories.push_back(pattern);
  }
  return directories;
}

}  // namespace stackmend
