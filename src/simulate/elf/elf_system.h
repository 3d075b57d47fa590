#pragma once

#include "formats/ld_cache.h"
#include "model/machine.h"
#include "simulate/elf/load_fault.h"

namespace stackmend {

// A file in a simulated process.
struct LoadedObject {
  Candidate origin;
  const LoadedObject* parent = nullptr;  // whose DT_NEEDED brought it in; null if it was opened
  std::string folder;                    // $ORIGIN
  std::vector<const LoadedObject*> dependencies;
  bool lacks_dependency = false;

  const LibraryFile& file() const { return *origin.file; }
  const Library& library() const { return *origin.file->library; }
  const ElfFile& elf() const { return library().elf(); }
};

enum class CLibrary { glibc, musl };

// The dynamic loader of one machine, as one program meets it: where it searches and what it accepts.
// Processes on several threads share it, and with it what they have worked out.
class ElfSystem {
 public:
  // `program` decides the C library and the CPU. It may be a library, or null.
  ElfSystem(const Machine& machine, const LibraryStore& store, const Library* program);

  const Machine& machine() const { return m_machine; }
  const LibraryStore& store() const { return m_store; }
  CLibrary c_library() const { return m_c_library; }
  const ElfPlatform& platform() const { return m_platform; }
  // glibc from 2.41 no longer makes the stack executable for a library that is opened later.
  bool refuses_executable_stack() const;

  // Offers every place for `name` in the loader's order, until `visit` returns true.
  void search(std::string_view name, const LoadedObject* requester, const LoadedObject* program,
              const std::function<bool(const Candidate&)>& visit) const;
  // Whether the search ends at this file, for better or worse.
  bool stops_at(const LibraryFile& file) const;
  bool accepts(const LibraryFile& file) const;
  bool defines(const ElfFile& provider, const ElfImport& import) const;

  // The imports of an object that neither it nor its direct dependencies define.
  const std::vector<const ElfImport*>& foreign_imports(const LoadedObject& object) const;

  // Each fault is worked out once, however many processes meet it.
  const LoadFault* intern(const std::string& key, const std::function<LoadFault()>& describe) const {
    return &m_faults.get(key, describe);
  }

 private:
  std::string expand(std::string_view entry, std::string_view origin) const;
  const Strings& folders_of(std::string_view list, std::string_view origin) const;
  const Strings& variants_of(const std::string& folder) const;
  Strings default_folders(std::string_view interpreter) const;
  const std::vector<LdCacheEntry>& cache() const;

  const Machine& m_machine;
  const LibraryStore& m_store;
  CLibrary m_c_library = CLibrary::glibc;
  ElfPlatform m_platform;
  std::string m_library_path;
  Strings m_default_folders;
  Lazy<std::string> m_cache_bytes;
  Lazy<std::vector<LdCacheEntry>> m_cache;
  Memo<Strings> m_folders;
  Memo<Strings> m_variants;
  Memo<std::vector<const ElfImport*>> m_foreign_imports;
  Memo<LoadFault> m_faults;
};

}  // namespace stackmend
