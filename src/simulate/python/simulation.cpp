#include "simulate/python/simulation.h"

#include "base/path.h"
#include "simulate/python/benefit_of_doubt.h"

namespace stackmend::python {
namespace {

// A package may ship builds for several CPUs and choose among them.
bool has_fitting_twin(const World& world, const PackageContents& contents, const NativeFile& file) {
  return std::any_of(contents.native_files.begin(), contents.native_files.end(),
                     [&](const NativeFile& other) {
                       return other.stem == file.stem && other.path != file.path &&
                              world.system.accepts(world.libraries.open(other.path));
                     });
}

bool is_plugin(const World& world, const NativeFile& file) {
  const std::string_view name = file_name(file.path);
  if (file.is_test || contains(name, ".cpython-") || contains(name, ".pypy") ||
      matches_glob("*.cp[23]*.pyd", name) || contains(file.path, "/stubs/") ||
      is_extension_module(world, file))
    return false;
  const LibraryFile& opened = world.libraries.open(file.path);
  return world.system.accepts(opened) && !opened.library->is_executable();
}

}  // namespace

bool is_extension_module(const World& world, const NativeFile& file) {
  const std::string_view name = file_name(file.path);
  if (file.module.empty() || world.finder.extension_name(name).empty()) return false;
  if (name != file.stem + ".so" && name != file.stem + ".pyd") return true;
  // A plain `.so` is as often a library for ctypes.
  const LibraryFile& opened = world.libraries.open(file.path);
  if (!opened.is_sound()) return !file.stem.starts_with("lib");
  const std::string entry = (world.environment.interpreter.is_python2() ? "init" : "PyInit_") + file.stem;
  return opened.library->exports(entry);
}

// Reading and linking the sources is most of the work, and needs no order. So all cores do it ahead of the
// processes, which then only follow pointers.
void Simulation::prefetch(const Module& module, TaskQueue& queue) {
  if (module.kind != Module::Kind::source) return;
  m_prefetched.get(module.number, [&] {
    queue.add_first([this, &module, &queue] { prefetch(m_world.graph.steps_of(module), queue); });
    return true;
  });
}

void Simulation::prefetch(const std::vector<LinkedStep>& steps, TaskQueue& queue) {
  for (const LinkedStep& linked : steps) {
    linked.for_each_module([&](const Module& module) { prefetch(module, queue); });
    if (linked.kind != Step::Kind::handler) prefetch(linked.details().steps, queue);
  }
}

void Simulation::start(SimulatedProcess& simulated) const {
  simulated.process = std::make_unique<ImportProcess>(m_world);
  record(simulated, simulated.process->startup_failures(), {.root = m_world.environment.interpreter.path});
}

void Simulation::record(SimulatedProcess& simulated, const Failures& failures, Occurrence occurrence) const {
  for (const Failure& failure : failures) {
    // A module that refuses this platform or Python has said all there is to say.
    if (failure.fault == nullptr) return;
    const auto is_same = [&](const Occurrence& each) {
      return each.failure.fault == failure.fault && each.failure.is_raised() == failure.is_raised();
    };
    const bool is_known =
        std::any_of(simulated.occurrences.begin(), simulated.occurrences.end(),
                    [&](const Occurrence& each) { return is_same(each) && each.reach <= occurrence.reach; });
    if (!is_known) {
      if (may_have_been_supplied(*failure.fault, *simulated.process, m_world)) continue;
      occurrence.failure = failure;
      simulated.occurrences.push_back(occurrence);
    }
    if (!failure.stops_import()) continue;
    // An optional part that lacks its dependency is not in use, so nothing behind that matters.
    if (occurrence.reach != Reach::top_level && (failure.fault->is_absent_package() || failure.fault->is_own))
      return;
    occurrence.is_behind_another = true;
  }
}

void Simulation::import_unit(SimulatedProcess& simulated) const {
  start(simulated);
  ImportProcess& process = *simulated.process;
  const Module& top = *simulated.unit.top;
  for (const Root& root : simulated.unit.roots) {
    record(simulated, process.import(root.module->name),
           {.reach = root.reach, .root = root.module->name, .package = &top});
  }
  const PackageContents& contents = m_world.contents_of(top);
  for (const NativeFile& file : contents.native_files) {
    const LibraryFile& opened = m_world.libraries.open(file.path);
    if (file.is_test || process.libraries_met().contains(&opened) || !is_extension_module(m_world, file))
      continue;
    if (opened.is_sound() && !m_world.system.accepts(opened) && has_fitting_twin(m_world, contents, file))
      continue;
    const bool is_public_module = !top.is_package() && !top.name.starts_with('_');
    record(simulated, process.try_unreached(file, top),
           {.reach = is_public_module ? Reach::top_level : Reach::extension,
            .root = file.module,
            .package = &top});
  }
}

// A library that nothing has loaded is tried where its siblings were: NVIDIA's, say, in torch's process.
void Simulation::try_plugins() {
  std::unordered_map<const Library*, size_t> loaded_in;
  for (size_t i = 0; i < m_processes.size(); ++i) {
    for (const LibraryFile* file : m_processes[i].process->libraries_met())
      loaded_in.emplace(file->library, i);
  }
  std::vector<std::vector<std::pair<const NativeFile*, const Module*>>> plugins(m_processes.size());
  for (size_t own = 0; own < m_processes.size(); ++own) {
    const Module* top = m_processes[own].unit.top;
    if (top == nullptr) continue;
    std::vector<const NativeFile*> unloaded;
    std::optional<size_t> host;
    for (const NativeFile& file : m_world.contents_of(*top).native_files) {
      const LibraryFile& opened = m_world.libraries.open(file.path);
      if (const auto found = loaded_in.find(opened.library); found != loaded_in.end()) {
        host =
            m_processes[own].process->libraries_met().contains(&opened) ? own : host.value_or(found->second);
      } else if (is_plugin(m_world, file)) {
        unloaded.push_back(&file);
      }
    }
    for (const NativeFile* file : unloaded) plugins[host.value_or(own)].emplace_back(file, top);
  }
  parallel_for(plugins.size(), [&](size_t i) {
    for (const auto& [file, top] : plugins[i]) {
      record(m_processes[i], m_processes[i].process->try_unreached(*file, *top),
             {.reach = Reach::plugin, .root = file->path, .package = top});
    }
  });
}

void Simulation::import_everything() {
  m_covers_everything = true;
  const std::vector<const Module*> packages = installed_packages(m_world);
  // The last process imports nothing, and stands for the interpreter's own start.
  m_processes.resize(packages.size() + 1);
  const auto largest = std::ranges::max_element(m_world.environment.packages, {}, [](const Package& each) {
    constexpr size_t k_usual_path = 48;
    return each.files.size() + each.headers.size() / k_usual_path;
  });
  TaskQueue queue;
  for (size_t i = 0; i < packages.size(); ++i) {
    // One process cannot use two cores, so the longest does not wait for the reading to end.
    const bool is_long = largest != m_world.environment.packages.end() && packages[i]->name == largest->key;
    const auto prepare = [this, &queue, &simulated = m_processes[i], &top = *packages[i], is_long] {
      simulated.unit = unit_for(m_world, top);
      for (const Root& root : simulated.unit.roots) prefetch(*root.module, queue);
      const auto run = [this, &simulated] { import_unit(simulated); };
      is_long ? queue.add_first(run) : queue.add_spare(run);
      m_world.contents_of(top);
    };
    is_long ? queue.add_first(prepare) : queue.add(prepare);
  }
  queue.add_spare([this] { start(m_processes.back()); });
  queue.run();
}

void Simulation::import_only(const Strings& modules) {
  TaskQueue queue;
  for (const std::string& name : modules) {
    m_world.graph.link_import(name).for_each_module([&](const Module& module) { prefetch(module, queue); });
  }
  queue.run();
  SimulatedProcess& simulated = m_processes.emplace_back();
  start(simulated);
  for (const std::string& name : modules) {
    const Module& top = m_world.finder.find(before(name, "."));
    record(simulated, simulated.process->import(name), {.root = name, .package = &top});
  }
}

ImportProcess& Simulation::start_program() {
  start(m_processes.emplace_back());
  return *m_processes.back().process;
}

void Simulation::load_only(const std::string& path) {
  SimulatedProcess& simulated = m_processes.emplace_back();
  start(simulated);
  const std::string_view inside = after(path, "/site-packages/");
  const Module& top = m_world.finder.find(std::string(before(before(inside, "/"), ".")));
  if (top.is_package()) simulated.process->import(top.name);
  record(simulated, simulated.process->try_unreached({.path = path}, top), {.root = path, .package = &top});
}

bool Simulation::has_reached(const std::string& path) const {
  return m_reached
      .get([&] {
        std::unordered_set<std::string_view> paths;
        for (const SimulatedProcess& simulated : m_processes) {
          for (const Module* module : simulated.process->modules()) paths.insert(module->path);
          for (const LibraryFile* file : simulated.process->libraries_met()) paths.insert(file->path);
        }
        return paths;
      })
      .contains(path);
}

}  // namespace stackmend::python
