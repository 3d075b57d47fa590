#pragma once

#include "simulate/loader/loader.h"
#include "simulate/python/import_graph.h"
#include "simulate/python/package_contents.h"

namespace stackmend::python {

// Everything about one environment that is the same in all of its simulated processes.
class World {
 public:
  World(const Machine& on, const PythonEnvironment& examined, Loader::Supplier supplier = {})
      : machine(on),
        environment(examined),
        packages(on.files, examined),
        loader(make_loader(on, {examined.interpreter.os, examined.interpreter.program(), &examined})),
        history(packages, examined.interpreter),
        finder(on, examined),
        names(finder, libraries, history),
        graph(finder, names, packages) {
    loader->assume_supplied(std::move(supplier));
  }

  const PackageContents& contents_of(const Module& module) const {
    const Module* top = &module;
    while (top->parent != nullptr) top = top->parent;
    return m_contents.get(top, [&] { return list_contents(finder, *top); });
  }

  const Machine& machine;
  const PythonEnvironment& environment;
  const PackageIndex packages;
  const std::unique_ptr<Loader> loader;
  const Loader& system = *loader;
  const LibraryStore& libraries = system.store();
  const InstalledHistory history;
  const ModuleFinder finder;
  const NameResolver names;
  const ImportGraph graph;

 private:
  Memo<PackageContents, const Module*> m_contents;
};

}  // namespace stackmend::python
