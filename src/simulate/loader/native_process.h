#pragma once

#include "simulate/loader/load_fault.h"

namespace stackmend {

// A file in a simulated process.
struct LoadedObject {
  Candidate origin;
  const LoadedObject* parent = nullptr;  // the one that needs it; null if it was opened
  std::string directory;                 // $ORIGIN, @loader_path
  std::vector<const LoadedObject*> dependencies;
  bool lacks_dependency = false;

  const LibraryFile& file() const { return *origin.file; }
  const Library& library() const { return *origin.file->library; }
};

// The flags of dlopen or LoadLibraryEx.
struct OpenMode {
  bool global = false;
  bool lazy = false;
  // Windows' standard order, with PATH, even where Python itself would leave PATH out.
  bool searches_path = false;
};

struct LoadResult {
  LoadFaults faults;
  std::vector<const LoadedObject*> objects;  // those that were new to the process, kept or not
  OpenMode mode;

  bool succeeded() const;
};

// One simulated process: what is loaded, under which names. Unlike the real loader it goes on after a
// fault, so that one load reports all of them.
class NativeProcess {
 public:
  NativeProcess() = default;
  NativeProcess(const NativeProcess&) = delete;
  NativeProcess& operator=(const NativeProcess&) = delete;
  virtual ~NativeProcess() = default;

  // Runs a program with its libraries. What could be loaded stays, even after a fault.
  virtual LoadResult start(const std::string& program) = 0;
  // Stands in for a program that is not known, by loading what any has.
  virtual void start_without_program() = 0;
  // What this runtime ("Python", "OCaml") supplies counts as present.
  virtual void assume_host(std::string_view host) = 0;

  // dlopen. After a failure the process is as it was.
  virtual LoadResult open(std::string_view name, OpenMode mode, const LoadedObject* caller) = 0;
  LoadResult open(std::string_view name, OpenMode mode) { return open(name, mode, nullptr); }
  // As open, but nothing stays loaded: one optional part must not decide the fate of the next.
  virtual LoadResult try_open(std::string_view name, OpenMode mode) = 0;
  // Accepts a failed load, so that libraries which count on it repeat its fault instead of adding their own.
  virtual void accept_failure(const LoadResult& result) = 0;
  // The program adds a directory to one step of the search. Only Windows heeds that once a process runs.
  virtual void add_directory(const std::string& /*directory*/, SearchStep /*step*/) {}

  virtual const std::vector<const LoadedObject*>& objects() const = 0;
  // The object to which `user`'s import of a symbol binds; null if it has no such import, or none defines it.
  virtual const LoadedObject* provider_of(const LoadedObject& user, std::string_view symbol) const = 0;
  // What is wrong with the loaded objects and shows only when their code runs, such as a delay load.
  virtual LoadFaults later_faults() const { return {}; }
};

// A fault with its requester, and the chain of files that leads there. `requester` may be null.
LoadFault fault_of(LoadFault::Kind kind, const LoadedObject* requester);

}  // namespace stackmend
