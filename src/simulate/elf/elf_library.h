#pragma once

#include "formats/elf.h"
#include "simulate/loader/native_process.h"

namespace stackmend {

class ElfLibrary : public Library {
 public:
  explicit ElfLibrary(MappedFile file) : Library(std::move(file)), m_elf(bytes()) {}

  BinaryDefect defect() const override { return m_elf.defect; }
  uint64_t needed_size() const override { return m_elf.mapped_size; }
  std::string architecture() const override { return m_elf.platform.architecture(); }
  bool is_executable() const override { return m_elf.is_executable; }
  bool is_dynamic() const override { return m_elf.is_dynamic; }
  std::string_view own_name() const override { return m_elf.soname; }
  const std::vector<std::string_view>& needed() const override { return m_elf.needed; }
  bool exports(std::string_view symbol) const override { return m_elf.defines(ElfImport::named(symbol)); }
  bool imports(std::string_view symbol) const override { return m_elf.find_import(symbol).has_value(); }
  std::string_view constants() const override;

  const ElfFile& elf() const { return m_elf; }
  const std::vector<ElfImport>& all_imports() const {
    return m_imports.get([&] { return m_elf.imports(); });
  }
  ElfBinding binding_of(const ElfImport& import) const;

 private:
  ElfFile m_elf;
  Lazy<std::vector<ElfImport>> m_imports;
  Lazy<std::vector<ElfBinding>> m_bindings;
};

// Every library that an ElfSystem has opened is one.
inline const ElfLibrary& as_elf(const Library& library) { return static_cast<const ElfLibrary&>(library); }
inline const ElfFile& elf_of(const Library& library) { return as_elf(library).elf(); }
inline const ElfFile& elf_of(const LoadedObject& object) { return elf_of(object.library()); }

}  // namespace stackmend
