#pragma once

#include "simulate/python/world.h"

namespace stackmend::python {

// How a check got to something, from what the user most surely relies on to the least.
enum class Reach {
  top_level,   // a package itself, or an import that the user named
  subpackage,  // a public package directly under one
  submodule,   // a public module directly under one, or a loose script
  extension,   // an extension module that no import reached
  plugin,      // any other shared library of a package
};

struct Root {
  const Module* module = nullptr;
  Reach reach = Reach::top_level;
};

// What one process imports: a top-level name and its public parts.
struct Unit {
  const Module* top = nullptr;
  std::vector<Root> roots;
};

// Every installed top-level package, as an import would find it.
std::vector<const Module*> installed_packages(const World& world);

Unit unit_for(const World& world, const Module& top);

}  // namespace stackmend::python
