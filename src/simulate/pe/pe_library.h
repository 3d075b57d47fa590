#pragma once

#include "formats/pe.h"
#include "simulate/loader/native_process.h"

namespace stackmend {

class PeLibrary : public Library {
 public:
  explicit PeLibrary(MappedFile file);

  BinaryDefect defect() const override { return m_pe.defect; }
  uint64_t needed_size() const override { return m_pe.mapped_size; }
  std::string architecture() const override { return m_pe.architecture(); }
  bool is_executable() const override { return !m_pe.is_dll; }
  bool is_native() const override { return !m_pe.is_managed; }
  std::string_view own_name() const override { return m_pe.is_dll ? m_pe.own_name : ""; }
  const std::vector<std::string_view>& needed() const override { return m_needed; }
  bool exports(std::string_view symbol) const override { return m_pe.find_export({symbol}).exists; }
  bool imports(std::string_view symbol) const override { return dependency_for(symbol) != nullptr; }
  std::string_view constants() const override;

  const PeFile& pe() const { return m_pe; }
  const std::vector<PeSymbol>& symbols_of(const PeDependency& dependency) const;
  // The DLL that it takes a symbol from; null if it does not import it.
  const PeDependency* dependency_for(std::string_view symbol) const;

 private:
  PeFile m_pe;
  std::vector<std::string_view> m_needed;
  std::vector<Lazy<std::vector<PeSymbol>>> m_symbols;
};

// Every library that a PeSystem has opened is one.
inline const PeLibrary& as_pe(const Library& library) { return static_cast<const PeLibrary&>(library); }

}  // namespace stackmend
