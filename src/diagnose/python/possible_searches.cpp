#include "diagnose/python/possible_searches.h"

#include "base/answer_book.h"
#include "base/path.h"
#include "base/windows_path.h"

namespace stackmend::python {
namespace {

// A library that one order finds loaded already is looked for in all of the system's folders by another.
void record_system_folders(const Simulation& simulation) {
  std::set<std::string_view> names;
  for (const SimulatedProcess& simulated : simulation.processes()) {
    for (const LibraryFile* file : simulated.process->libraries_met())
      names.insert(file->library->needed().begin(), file->library->needed().end());
  }
  for (const std::string_view name : names) simulation.world().system.locate(name, nullptr);
}

void collect_added_folders(const std::vector<LinkedStep>& steps, std::set<std::string>& folders) {
  for (const LinkedStep& step : steps) {
    if (step.kind == Step::Kind::add_dll_folder) {
      if (std::string folder = from_windows_path(step.details().step.target); folder.starts_with('/'))
        folders.insert(std::move(folder));
    }
    collect_added_folders(step.details().steps, folders);
  }
}

// A folder of DLLs that one package adds is searched for each that is imported after it.
void record_added_folders(const Simulation& simulation) {
  const World& world = simulation.world();
  std::set<std::string> folders;
  // What those DLLs need is first looked for beside the extension that is being loaded.
  std::map<std::string_view, const LibraryFile*> one_of_each_folder;
  for (const SimulatedProcess& simulated : simulation.processes()) {
    for (const Module* module : simulated.process->modules()) {
      if (module->kind == Module::Kind::source) collect_added_folders(world.graph.steps_of(*module), folders);
    }
    for (const LibraryFile* file : simulated.process->libraries_met())
      one_of_each_folder.emplace(parent_path(file->path), file);
  }
  std::set<std::string_view> names;
  for (const std::string& folder : folders) {
    for (const FolderEntry& entry : world.machine.files.list(folder).value_or(Listing())) {
      if (!is_library_name(entry.name, Os::windows)) continue;
      const LibraryFile& file = world.libraries.open(join_path(folder, entry.name));
      if (file.is_sound()) names.insert(file.library->needed().begin(), file.library->needed().end());
    }
  }
  for (const auto& [folder, file] : one_of_each_folder) {
    for (const std::string_view name : names) world.system.locate(name, file);
  }
}

}  // namespace

void record_possible_searches(const Simulation& simulation) {
  const World& world = simulation.world();
  if (!is_being_recorded(world.machine.files)) return;
  if (world.system.os() == Os::linux) record_system_folders(simulation);
  if (world.system.os() == Os::windows) record_added_folders(simulation);
}

}  // namespace stackmend::python
