#pragma once

#include "base/text.h"

// The lock files that are not TOML.
namespace stackmend {

struct LockedPackage {
  std::string name;
  std::string version;  // empty for one that is built from a directory or a repository
  size_t line = 0;
  std::string marker;
  Strings hashes;     // as "sha256:..."
  std::string index;  // the address or directory that it was locked from, if the file says
  std::string url;    // where no index gave it; may be a path from the lock file on
  bool is_editable = false;
  bool is_condas = false;
};

// Nothing if it is damaged.
std::optional<std::vector<LockedPackage>> parse_pipfile_lock(std::string_view json);

// The list of packages of pixi.lock or conda-lock.yml, as those tools write it.
std::vector<LockedPackage> parse_conda_lock(std::string_view yaml);

}  // namespace stackmend
