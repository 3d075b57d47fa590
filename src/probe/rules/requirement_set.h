#pragma once

#include "formats/requirements_file.h"
#include "model/machine.h"
#include "model/rule.h"

namespace stackmend {

struct Declaration : RequirementsLine {
  std::string file;
  bool is_constraint = false;  // it limits a package, and does not ask for it
  bool is_condas = false;      // conda installs it; the name and the bound are in pip's words

  Rule rule(std::string statement) const { return {file, number, std::move(statement)}; }
};

// What one requirements file says, with all that it includes; or one list of pyproject.toml.
struct RequirementSet {
  std::string path;  // of the file, where an installer can be given it
  std::vector<Declaration> requirements;
  std::vector<Declaration> options;       // but -r and -c. A directory of --find-links is absolute.
  std::vector<Declaration> remote_files;  // -r and -c with a URL, which are not fetched
  Strings constraint_files;               // those that -c names
};

// Both throw InputError with the file, the line and the cause. `path` is absolute.
RequirementSet read_requirement_set(const Machine& machine, const std::string& path);
// For a text that no file holds. `name` is for messages, and its includes start at the working directory.
RequirementSet requirement_set_of(const Machine& machine, std::string_view text, const std::string& name);

// An address as it is; a path from `base` on, with `~` and Windows' spelling resolved.
std::string absolute_location(const Machine& machine, std::string_view base, std::string_view location);

}  // namespace stackmend
