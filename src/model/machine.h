#pragma once

#include <map>
#include <string>

#include "base/file_view.h"
#include "model/platform.h"

namespace stackmend {

// The machine as the user's program would meet it.
struct Machine {
  const FileView& files;
  std::map<std::string, std::string> variables;
  std::string working_folder;  // empty where there is none, as under --root
  std::string architecture = "x86_64";
  int cpu_level = 1;
  // The files are another machine's (--root), so nothing of this one's may be run to learn more.
  bool is_foreign = false;
  // Whose files are in view. A target for another system is judged without that system's libraries.
  Os os = Os::linux;
  GivenPlatform given;

  // The same machine, seen through another view.
  Machine with_files(const FileView& view) const {
    return {view, variables, working_folder, architecture, cpu_level, is_foreign, os, given};
  }

  std::string variable(const std::string& name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? "" : found->second;
  }
};

}  // namespace stackmend
