#include "simulate/elf/elf_library.h"

namespace stackmend {

std::string_view ElfLibrary::constants() const {
  const std::string_view section = m_elf.section(".rodata");
  return section.empty() ? bytes() : section;
}

ElfBinding ElfLibrary::binding_of(const ElfImport& import) const {
  const std::vector<ElfBinding>& bindings = m_bindings.get([&] { return m_elf.bindings(); });
  return import.index < bindings.size() ? bindings[import.index] : ElfBinding::never;
}

}  // namespace stackmend
