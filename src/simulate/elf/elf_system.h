#pragma once

#include "formats/ld_cache.h"
#include "simulate/elf/elf_library.h"
#include "simulate/loader/loader.h"

namespace stackmend {

enum class CLibrary { glibc, musl };

// Linux's dynamic loader, glibc's or musl's.
class ElfSystem : public Loader {
 public:
  ElfSystem(const Machine& machine, const LoaderSetup& setup);

  std::string architecture() const override { return m_platform.architecture(); }
  bool accepts(const LibraryFile& file) const override;
  const LibraryFile* locate(std::string_view name, const LibraryFile* requester) const override;
  std::unique_ptr<NativeProcess> new_process() const override;

  CLibrary c_library() const { return m_c_library; }
  const ElfPlatform& platform() const { return m_platform; }
  // glibc from 2.41 no longer makes the stack executable for a library that is opened later.
  bool refuses_executable_stack() const;

  // Offers every place for `name` in the loader's order, until `visit` returns true.
  void search(std::string_view name, const LoadedObject* requester, const LoadedObject* program,
              const std::function<bool(const Candidate&)>& visit) const;
  // Whether the search ends at this file, for better or worse.
  bool stops_at(const LibraryFile& file) const;
  bool defines(const ElfFile& provider, const ElfImport& import) const;

  // The imports of an object that neither it nor its direct dependencies define.
  const std::vector<ElfImport>& foreign_imports(const LoadedObject& object) const;

  // Every simulated process starts from the same link.
  const std::string& real_path(const std::string& path) const;

 private:
  void erase_defined(const ElfFile& provider, std::vector<const ElfImport*>& imports) const;
  std::string expand(std::string_view entry, std::string_view origin) const;
  const Strings& directories_of(std::string_view list, std::string_view origin) const;
  const Strings& variants_of(const std::string& directory) const;
  Strings default_directories(std::string_view interpreter) const;
  const std::vector<LdCacheEntry>& cache() const;

  CLibrary m_c_library = CLibrary::glibc;
  ElfPlatform m_platform;
  std::string m_library_path;
  Strings m_default_directories;
  Lazy<std::string> m_cache_bytes;
  Lazy<std::vector<LdCacheEntry>> m_cache;
  Memo<Strings> m_directories;
  Memo<Strings> m_variants;
  Memo<std::string> m_real_paths;
  Memo<std::vector<ElfImport>> m_foreign_imports;
};

}  // namespace stackmend
