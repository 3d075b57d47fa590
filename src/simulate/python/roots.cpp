#include "simulate/python/roots.h"

#include <set>

#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

using Origin = PathEntry::Origin;

bool is_public(std::string_view name) { return !name.starts_with('_') && !is_outside_library(name); }

bool is_in_site(const Module& module) {
  return module.comes_from(Origin::site) || module.comes_from(Origin::user_site);
}

void add_parts(const World& world, const Module& package, int namespace_depth, std::vector<Root>& roots) {
  constexpr int k_deepest_namespace = 3;
  const bool is_namespace = package.kind == Module::Kind::namespace_package;
  for (const std::string& directory : package.directories) {
    for (const std::string& name : world.finder.module_names_in(directory)) {
      if (!is_public(name)) continue;
      const Module& part = world.finder.find_child(package, name);
      if (part.kind == Module::Kind::source) {
        roots.push_back({&part, !part.is_package() ? Reach::submodule
                                : is_namespace     ? Reach::top_level
                                                   : Reach::subpackage});
      }
      if (is_namespace && part.is_package() && namespace_depth < k_deepest_namespace)
        add_parts(world, part, namespace_depth + 1, roots);
    }
  }
}

}  // namespace

std::vector<const Module*> installed_packages(const World& world) {
  std::set<std::string> names;
  for (const PathEntry& entry : world.environment.search_path) {
    if (entry.origin == Origin::working_directory || entry.origin == Origin::standard_library) continue;
    for (std::string& name : world.finder.module_names_in(entry.directory)) names.insert(std::move(name));
  }
  for (const auto& [name, path] : world.environment.mapped_modules) names.emplace(before(name, "."));
  std::set<std::string_view> declared;
  for (const Package& package : world.environment.packages)
    declared.insert(package.top_level.begin(), package.top_level.end());

  std::vector<const Module*> packages;
  for (const std::string& name : names) {
    const Module& module = world.finder.find(name);
    // A project's directory on the path holds data and build output, which would all pass for namespaces.
    const bool is_stray_directory = module.kind == Module::Kind::namespace_package && !is_in_site(module) &&
                                    module.entry != nullptr && !declared.contains(name);
    const bool is_wanted =
        is_public(name) || (module.kind == Module::Kind::extension && !is_outside_library(name));
    if (module.exists() && is_wanted && !is_stray_directory && !module.is_standard())
      packages.push_back(&module);
  }
  return packages;
}

Unit unit_for(const World& world, const Module& top) {
  Unit unit{&top};
  // An extension on its own may count on an import that its user makes first, so it is tried as unreached.
  if (top.kind == Module::Kind::extension && !top.is_package()) return unit;
  const bool is_script =
      !top.is_package() && !is_in_site(top) && world.packages.owner_of(top.path) == nullptr;
  unit.roots.push_back({&top, is_script ? Reach::submodule : Reach::top_level});
  add_parts(world, top, 0, unit.roots);
  return unit;
}

}  // namespace stackmend::python
