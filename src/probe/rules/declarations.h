#pragma once

#include "knowledge/table.h"
#include "probe/rules/requirement_set.h"

// Every kind of file in which a project says what it needs.
namespace stackmend {

struct Declarations {
  RequirementSet main;
  std::vector<RequirementSet> variants;  // extras and groups
  std::optional<Declaration> python;
  std::string name;
  Strings commands;  // "module:function"
};

// By its name: a requirements file, pyproject.toml, setup.cfg, setup.py, Pipfile, environment.yml or a lock
// file.
bool is_declaration_file(std::string_view path);
bool is_lock_file(std::string_view path);

// Any other name is read as a requirements file. Of setup.py only literals count. Throws InputError.
Declarations read_declarations(const Machine& machine, const std::string& path);
Declarations declarations_of_manifest(const Table& pyproject, const std::string& path);

}  // namespace stackmend
