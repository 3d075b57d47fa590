#pragma once

#include "simulate/elf/elf_system.h"

namespace stackmend {

// Turns a refusal of the loader into a LoadFault, while the process that explains it is still there:
// who asked, where the search went, which library is to blame, and whether a compatible copy lies behind it.
class FaultAnalysis {
 public:
  FaultAnalysis(const ElfSystem& system, const LoadedObject* program)
      : m_system(system), m_program(program) {}

  // `requester` is null where the library was opened; `caller` then stands in for it in the search.
  const LoadFault* unavailable(std::string_view name, const LoadedObject* requester,
                               const LoadedObject* caller) const;
  const LoadFault* missing_versions(const LoadedObject& requester, std::string_view name,
                                    const LoadedObject& provider, const Strings& versions) const;
  // `provider` is null where no symbol version names it.
  const LoadFault* missing_symbols(const LoadedObject& requester, const LoadedObject* provider,
                                   const std::vector<const ElfImport*>& symbols, bool fails_on_call) const;
  const LoadFault* executable_stack(const LoadedObject& object) const;

 private:
  std::vector<Candidate> places_for(std::string_view name, const LoadedObject* requester) const;
  void blame(LoadFault& fault, const LoadedObject& requester, const LoadedObject& provider,
             const std::function<bool(const ElfFile&)>& fits) const;

  const ElfSystem& m_system;
  const LoadedObject* m_program;
};

}  // namespace stackmend
