#include "simulate/pe/pe_library.h"

namespace stackmend {

PeLibrary::PeLibrary(MappedFile file)
    : Library(std::move(file)), m_pe(bytes()), m_symbols(m_pe.dependencies.size()) {
  for (const PeDependency& dependency : m_pe.dependencies) {
    if (!dependency.is_delayed) m_needed.push_back(dependency.name);
  }
}

std::string_view PeLibrary::constants() const {
  const std::string_view section = m_pe.section(".rdata");
  return section.empty() ? bytes() : section;
}

const std::vector<PeSymbol>& PeLibrary::symbols_of(const PeDependency& dependency) const {
  return m_symbols[static_cast<size_t>(&dependency - m_pe.dependencies.data())].get(
      [&] { return m_pe.symbols_of(dependency); });
}

const PeDependency* PeLibrary::dependency_for(std::string_view symbol) const {
  for (const PeDependency& dependency : m_pe.dependencies) {
    for (const PeSymbol& each : symbols_of(dependency)) {
      if (each.name == symbol) return &dependency;
    }
  }
  return nullptr;
}

}  // namespace stackmend
