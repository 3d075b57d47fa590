#pragma once

#include "knowledge/locations.h"
#include "model/machine.h"

// The directories into which software is installed.
namespace stackmend {

struct Prefix {
  std::string directory;
  std::string found_by;           // an environment variable, "conda" or "pip"; empty if nothing names it
  std::string library_directory;  // where the search path names it
};

// The prefixes of one search, each once, in the order in which they were looked at.
class PrefixSearch {
 public:
  explicit PrefixSearch(const Machine& machine) : m_machine(machine) {}

  // Leaves out what is not a directory.
  void add(Prefix prefix);
  void add_matching(const std::string& pattern, const std::string& found_by = "");
  void add_named_by_variables(const InstallRoot& root);
  void add_usual(const InstallRoot& root);

  const std::vector<Prefix>& prefixes() const { return m_prefixes; }

 private:
  const Machine& m_machine;
  std::vector<Prefix> m_prefixes;
  Strings m_real_paths;
};

// The absolute entries of a list such as PATH.
Strings directories_of(const std::string& list);

// The existing directories with one of these names, under `prefixes` and wherever software gets installed.
Strings usual_directories(const Machine& machine, Strings prefixes,
                          std::initializer_list<std::string_view> names);

// Patterns for the directories in which toolkits keep libraries that the loader of `os` does not search.
Strings toolkit_library_directories(const Machine& machine, Os os);

}  // namespace stackmend
