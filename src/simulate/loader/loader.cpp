#include "simulate/loader/loader.h"

#include "simulate/dyld/dyld_system.h"
#include "simulate/elf/elf_system.h"
#include "simulate/pe/pe_system.h"

namespace stackmend {

void Loader::note_unknown(Unknown unknown) const {
  const std::lock_guard lock(m_unknown_mutex);
  // The least of several reasons, so that the order of the threads does not show.
  const auto [known, is_new] = m_unknown.try_emplace(std::move(unknown.what), unknown.why);
  if (!is_new && unknown.why < known->second) known->second = std::move(unknown.why);
}

std::vector<Unknown> Loader::unknown() const {
  const std::lock_guard lock(m_unknown_mutex);
  std::vector<Unknown> all;
  for (const auto& [what, why] : m_unknown) all.push_back({what, why});
  return all;
}

std::unique_ptr<Loader> make_loader(const Machine& machine, const LoaderSetup& setup) {
  if (setup.os == Os::macos) return std::make_unique<DyldSystem>(machine, setup);
  if (setup.os == Os::windows) return std::make_unique<PeSystem>(machine, setup);
  return std::make_unique<ElfSystem>(machine, setup);
}

}  // namespace stackmend
