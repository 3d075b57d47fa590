#pragma once

#include <map>
#include <string>

#include "base/file_view.h"
#include "base/platform.h"
#include "model/platform.h"

namespace stackmend {

// Counts the changes to where src/locate searches. A snapshot has answers only for the search that made it.
enum class SearchRevision { first = 1, with_cudacxx = 2, latest = with_cudacxx };

// The machine as the user's program would meet it. Its platform is that of the files in view: a target for
// another system is judged without that system's libraries.
struct Machine : Platform {
  const FileView& files;
  std::map<std::string, std::string> variables;
  std::string working_directory;  // empty where there is none, as under --root
  int cpu_level = 1;
  // The files are another machine's (--root), so nothing of this one's may be run to learn more.
  bool is_foreign = false;
  GivenPlatform given;
  SearchRevision search_revision = SearchRevision::latest;

  // The same machine, seen through another view.
  Machine with_files(const FileView& view) const {
    return {*this, view, variables, working_directory, cpu_level, is_foreign, given, search_revision};
  }

  std::string variable(const std::string& name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? "" : found->second;
  }
};

}  // namespace stackmend
