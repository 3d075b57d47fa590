#pragma once

#include "base/task_queue.h"
#include "simulate/python/import_process.h"
#include "simulate/python/roots.h"
#include "simulate/python/way.h"

namespace stackmend::python {

// A failure, with the import that met it.
struct Occurrence {
  Failure failure;
  Reach reach = Reach::top_level;
  std::string root;                 // the module that was imported, or the file that was tried
  const Module* package = nullptr;  // its top-level package; null for the interpreter's own start
  bool is_behind_another = false;   // the real import would have stopped before it
  const Way* way = nullptr;         // by which a traced program gets there
  bool is_in_call = false;          // no import alone meets it

  const ImportFault& fault() const { return *failure.fault; }
};

struct SimulatedProcess {
  Unit unit;
  std::unique_ptr<ImportProcess> process;
  std::vector<Occurrence> occurrences;
};

// Imports an environment's packages without running them.
class Simulation {
 public:
  explicit Simulation(const World& world) : m_world(world) {}

  // Each package in a process of its own, with its public parts and its extension modules.
  void import_everything();
  // After that, the packages' other shared libraries.
  void try_plugins();
  // These imports, in this order, in one process.
  void import_only(const Strings& modules);
  // One shared library, after the package that it lies in.
  void load_only(const std::string& path);
  // One process, whose imports a trace of the program makes and whose failures it judges.
  ImportProcess& start_program();
  void add_occurrence(Occurrence occurrence) {
    m_processes.back().occurrences.push_back(std::move(occurrence));
  }

  const World& world() const { return m_world; }
  const std::vector<SimulatedProcess>& processes() const { return m_processes; }
  bool covers_everything() const { return m_covers_everything; }
  // Whether a simulated import ran this file or mapped it.
  bool has_reached(const std::string& path) const;

 private:
  void prefetch(const Module& module, TaskQueue& queue);
  void prefetch(const std::vector<LinkedStep>& steps, TaskQueue& queue);
  void start(SimulatedProcess& simulated) const;
  void record(SimulatedProcess& simulated, const Failures& failures, Occurrence occurrence) const;
  void import_unit(SimulatedProcess& simulated) const;

  const World& m_world;
  std::vector<SimulatedProcess> m_processes;
  bool m_covers_everything = false;
  NumberedMemo<bool> m_prefetched;
  Lazy<std::unordered_set<std::string_view>> m_reached;
};

// Whether a file is an extension module that this interpreter would try to import.
bool is_extension_module(const World& world, const NativeFile& file);

}  // namespace stackmend::python
