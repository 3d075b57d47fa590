#pragma once

#include "model/repair_plan.h"

// What conda, mamba and micromamba print with --json. Their documents differ in small ways.
namespace stackmend {

// A file of conda-meta/. Nothing if it is damaged.
std::optional<ReleaseFile> parse_conda_origin(std::string_view json);

// From `search`. Empty if the channels have no such package; nothing if the search failed.
std::optional<std::vector<ReleaseFile>> parse_conda_search(std::string_view json, const std::string& name);

struct CondaSolution {
  enum class Outcome { solved, unsolvable, failed };

  Outcome outcome = Outcome::failed;
  std::vector<PackageChange> changes;  // without their installer; the removals first
  std::string complaint;
};

// From `install --dry-run`.
CondaSolution parse_conda_solution(std::string_view json);

struct CondaPath {
  std::string path;
  bool has_prefix = false;  // conda writes the environment's path into it
};

// A package's info/paths.json.
std::vector<CondaPath> parse_conda_paths(std::string_view json);

// From `info`.
Strings parse_conda_caches(std::string_view json);

}  // namespace stackmend
