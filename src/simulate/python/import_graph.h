#pragma once

#include "simulate/loader/load_fault.h"
#include "simulate/package_index.h"
#include "simulate/python/name_resolver.h"

namespace stackmend::python {

// One place where an import goes wrong.
struct ImportFault {
  enum class Kind { missing_module, missing_name, load, syntax };

  Kind kind = Kind::missing_module;
  const Module* importer = nullptr;  // null for what the user imports
  uint32_t line = 0;
  // The module that lacks the name or the submodule; null where a top-level module is missing.
  const Module* provider = nullptr;
  std::string name;  // a module's full name, a plain name, the library that is opened, or a feature
  const LoadFault* load = nullptr;
  bool is_attribute = false;  // read as `module.name` rather than imported
  bool is_own = false;        // importer and provider are one package
  bool is_proven = true;

  // No package of that name is installed, as opposed to one that lacks a part.
  bool is_absent_package() const {
    return kind == Kind::missing_module &&
           (provider == nullptr || provider->kind == Module::Kind::namespace_package);
  }
  std::string dotted_name() const { return kind == Kind::missing_name ? provider->name + "." + name : name; }
};

// A step with its names looked up, which gives the same answer in every process. Nine in ten are an import
// that works, and only the others have details.
class LinkedStep {
 public:
  struct Details {
    Step step;                              // without its own steps; blank for an import or an attribute
    std::vector<const Module*> submodules;  // that `from ... import` names
    std::vector<ImportFault> faults;
    std::vector<LinkedStep> steps;
  };

  explicit LinkedStep(Step::Kind its_kind = Step::Kind::import, uint32_t its_line = 0)
      : kind(its_kind), line(its_line) {}

  Step::Kind kind;
  uint8_t depth = 0;  // how many of `module` and the packages above it are imported
  uint32_t line;
  const Module* module = nullptr;

  const Details& details() const { return m_details != nullptr ? *m_details : k_no_details; }
  Details& add_details() {
    return *(m_details != nullptr ? m_details : m_details = std::make_unique<Details>());
  }

  // In the order in which they are imported.
  template <typename Visit>
  void for_each_module(Visit&& visit) const {
    if (depth > 0) visit_from_above(*module, depth, visit);
    for (const Module* submodule : details().submodules) visit(*submodule);
  }

 private:
  template <typename Visit>
  static void visit_from_above(const Module& last, int count, Visit& visit) {
    if (count > 1) visit_from_above(*last.parent, count - 1, visit);
    visit(last);
  }

  static const Details k_no_details;
  std::unique_ptr<Details> m_details;
};

// Links each module's summary to the modules that it names. Threads may share it.
class ImportGraph {
 public:
  ImportGraph(const ModuleFinder& finder, const NameResolver& names, const PackageIndex& packages)
      : m_finder(finder), m_names(names), m_packages(packages) {}

  // Of a source module.
  const std::vector<LinkedStep>& steps_of(const Module& module) const;
  // `import name`, as the user writes it, or as a function of `importer` does.
  LinkedStep link_import(const std::string& name, const Module* importer = nullptr, uint32_t line = 0) const;

 private:
  std::vector<LinkedStep> link(const Module& importer, std::vector<Step> steps, bool in_try) const;
  void link_import_step(const Module& importer, const Step& step, LinkedStep& linked) const;
  const Module* link_module(const Module* importer, const std::string& name, uint32_t line,
                            LinkedStep& linked) const;
  void link_names(const Module& importer, const Module& provider, const Step& step, LinkedStep& linked) const;
  void link_attribute(const Module& importer, const std::string& dotted_name, LinkedStep& linked) const;
  std::string implicit_package(const Module& importer, std::string_view name) const;
  bool may_be_registered(const Module& absent) const;
  bool may_be_registered_by_files(const Module& absent) const;
  bool are_one_package(const Module* importer, const Module* provider) const;

  const ModuleFinder& m_finder;
  const NameResolver& m_names;
  const PackageIndex& m_packages;
  NumberedMemo<std::vector<LinkedStep>> m_steps;
};

}  // namespace stackmend::python
