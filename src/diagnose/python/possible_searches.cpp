#include "diagnose/python/possible_searches.h"

#include "base/answer_book.h"
#include "base/path.h"
#include "base/windows_path.h"

namespace stackmend::python {
namespace {

// A library that one order finds loaded already is looked for in all of the system's directories by another.
void record_system_directories(const Simulation& simulation) {
  std::set<std::string_view> names;
  for (const SimulatedProcess& simulated : simulation.processes()) {
    for (const LibraryFile* file : simulated.process->libraries_met())
      names.insert(file->library->needed().begin(), file->library->needed().end());
  }
  for (const std::string_view name : names) simulation.world().system.locate(name, nullptr);
}

void collect_added_directories(const std::vector<LinkedStep>& steps, std::set<std::string>& directories) {
  for (const LinkedStep& step : steps) {
    if (step.kind == Step::Kind::add_dll_directory) {
      if (std::string directory = from_windows_path(step.details().step.target); directory.starts_with('/'))
        directories.insert(std::move(directory));
    }
    collect_added_directories(step.details().steps, directories);
  }
}

// A directory of DLLs that one package adds is searched for each that is imported after it.
void record_added_directories(const Simulation& simulation) {
  const World& world = simulation.world();
  std::set<std::string> directories;
  // What those DLLs need is first looked for beside the extension that is being loaded.
  std::map<std::string_view, const LibraryFile*> one_of_each_directory;
  for (const SimulatedProcess& simulated : simulation.processes()) {
    for (const Module* module : simulated.process->modules()) {
      if (module->kind == Module::Kind::source)
        collect_added_directories(world.graph.steps_of(*module), directories);
    }
    for (const LibraryFile* file : simulated.process->libraries_met())
      one_of_each_directory.emplace(parent_path(file->path), file);
  }
  std::set<std::string_view> names;
  for (const std::string& directory : directories) {
    for (const DirectoryEntry& entry : world.machine.files.list(directory).value_or(Listing())) {
      if (!is_library_name(entry.name, Os::windows)) continue;
      const LibraryFile& file = world.libraries.open(join_path(directory, entry.name));
      if (file.is_sound()) names.insert(file.library->needed().begin(), file.library->needed().end());
    }
  }
  for (const auto& [directory, file] : one_of_each_directory) {
    for (const std::string_view name : names) world.system.locate(name, file);
  }
}

}  // namespace

void record_possible_searches(const Simulation& simulation) {
  const World& world = simulation.world();
  if (!is_being_recorded(world.machine.files)) return;
  if (world.system.os() == Os::linux) record_system_directories(simulation);
  if (world.system.os() == Os::windows) record_added_directories(simulation);
}

}  // namespace stackmend::python
