#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "simulate/loader/native_process.h"

namespace stackmend {

struct LoaderSetup {
  Os os = Os::linux;
  // The file that decides the CPU and the C library. It may be a library, or absent.
  std::string program;
  const PythonEnvironment* python = nullptr;  // if the processes are Python's
};

// The dynamic loader of one system, as one program meets it: where it searches and what it accepts.
// Processes on several threads share it, and with it what they have worked out.
class Loader {
 public:
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  virtual ~Loader() = default;

  Os os() const { return m_os; }
  const Machine& machine() const { return m_machine; }
  const LibraryStore& store() const { return m_store; }

  // Of the processes, as Linux spells it.
  virtual std::string architecture() const = 0;
  // Whether the file is sound, and for this CPU.
  virtual bool accepts(const LibraryFile& file) const = 0;
  // The file at which a search for `name` would end in a new process; null if none. `requester` may be null.
  virtual const LibraryFile* locate(std::string_view name, const LibraryFile* requester) const = 0;
  virtual std::unique_ptr<NativeProcess> new_process() const = 0;

  // Each fault is worked out once, however many processes meet it.
  const LoadFault* intern(const std::string& key, const std::function<LoadFault()>& describe) const {
    return &m_faults.get(key, describe);
  }

  // Only for a wheel, which is judged without its system and its dependencies: whether a library that the
  // search does not find comes from those.
  using Supplier = std::function<bool(std::string_view name)>;
  void assume_supplied(Supplier supplies) { m_supplies = std::move(supplies); }
  bool has_supplier() const { return m_supplies != nullptr; }
  bool is_supplied(std::string_view name) const { return m_supplies && !name.empty() && m_supplies(name); }

  // For what a process took on trust, because the system's own files are not in view.
  void note_unknown(Unknown unknown) const;
  // Sorted, and each once.
  std::vector<Unknown> unknown() const;

 protected:
  Loader(Os os, const Machine& machine, LibraryStore::Parser parse)
      : m_machine(machine), m_store(machine.files, std::move(parse)), m_os(os) {}

  const Machine& m_machine;
  const LibraryStore m_store;

 private:
  Os m_os;
  Supplier m_supplies;
  Memo<LoadFault> m_faults;
  mutable std::mutex m_unknown_mutex;
  mutable std::map<std::string, std::string> m_unknown;
};

std::unique_ptr<Loader> make_loader(const Machine& machine, const LoaderSetup& setup);

}  // namespace stackmend
