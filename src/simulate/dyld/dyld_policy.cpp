// The part of DyldSystem for what macOS refuses: by quarantine, by signatures and by its own version.
#include "base/format.h"
#include "base/path.h"
#include "base/sha256.h"
#include "formats/macho/quarantine.h"
#include "knowledge/macos_facts.h"
#include "simulate/dyld/dyld_system.h"

namespace stackmend {
namespace {

// install_name_tool and its like change the load commands, which lie in the first page.
bool is_first_page_changed(const MachOImage& image, const CodeSignature& signature) {
  if (signature.first_page_hash.empty()) return false;
  std::string signed_hash;
  for (const char byte : signature.first_page_hash)
    signed_hash += compose("{:02x}", static_cast<uint8_t>(byte));
  return sha256_of(image.bytes().substr(0, signature.page_size)) != signed_hash;
}

// From macOS 11 on the second number is only an update.
MachOVersion macos_release_of(MachOVersion version) {
  return version & (version >= macho_version(11) ? 0xffff0000 : 0xffffff00);
}

}  // namespace

std::string_view duplicate_rpath_of(const MachOImage& image) {
  std::vector<std::string_view> sorted = image.rpaths;
  std::sort(sorted.begin(), sorted.end());
  const auto twice = std::adjacent_find(sorted.begin(), sorted.end());
  return twice == sorted.end() ? "" : *twice;
}

void DyldSystem::read_program_policy() {
  const std::string& path = m_program.file().path;
  const CodeSignature signature = as_macho(m_program.library()).signature();
  const bool has_protection = m_os_version == 0 || m_os_version >= macho_version(10, 11);
  if (has_protection && is_in_macos_folders("protected_folders", path)) {
    m_why_variables_are_ignored = compose("System Integrity Protection takes them from {}", path);
  } else if (signature.has_hardened_runtime &&
             !signature.is_entitled_to("com.apple.security.cs.allow-dyld-environment-variables")) {
    m_why_variables_are_ignored = compose("{} is signed with the hardened runtime", path);
  }
  if (signature.has_hardened_runtime && !signature.team.empty() &&
      !signature.is_entitled_to("com.apple.security.cs.disable-library-validation"))
    m_required_team = signature.team;
}

bool DyldSystem::is_quarantined(const LibraryFile& file) const {
  // Gatekeeper looks at libraries from macOS 10.15 on.
  if (m_os_version != 0 && m_os_version < macho_version(10, 15)) return false;
  const std::string path = m_real_paths.get(file.path, [&] { return m_machine.files.real_path(file.path); });
  const std::optional<QuarantineMark> mark = find_quarantine_mark(m_machine.files, path);
  if (!mark || mark->is_approved()) return false;
  if (const CodeSignature signature = as_macho(*file.library).signature(); !signature.team.empty()) {
    note_unknown(
        {compose("whether macOS lets {} load", path),
         "it is in quarantine, and signed by a developer; only Apple knows whether it is notarised"});
    return false;
  }
  const std::lock_guard lock(m_quarantined_mutex);
  add_once(m_quarantined, path);
  return true;
}

Refusal DyldSystem::judge(const LibraryFile& file) const {
  const MachOImage& image = as_macho(*file.library).image();
  const CodeSignature signature = as_macho(*file.library).signature();
  if (is_quarantined(file)) return Refusal::quarantined;
  if (m_cpu == "aarch64" && !signature.is_present) return Refusal::not_signed;
  if (m_cpu == "aarch64" && is_first_page_changed(image, signature)) return Refusal::changed_after_signing;
  if (m_required_team && signature.team != *m_required_team) return Refusal::other_signer;
  // macOS 15.4 refuses every such file (conda/conda-build issue 5671); later sources only those built for it.
  if (m_os_version >= macho_version(15, 4) && !duplicate_rpath_of(image).empty() &&
      (m_os_version < macho_version(16) || image.sdk >= macho_version(15, 4)))
    return Refusal::duplicate_rpath;
  const bool is_too_new = m_os_version != 0 && macos_release_of(image.minimum_os) > m_os_version;
  return is_too_new ? Refusal::needs_newer_os : Refusal::none;
}

Refusal DyldSystem::refusal_of(const LibraryFile& file) const {
  return m_refusals.get(&file, [&] { return judge(file); });
}

Strings DyldSystem::quarantined_files() const {
  const std::lock_guard lock(m_quarantined_mutex);
  Strings paths = m_quarantined;
  std::sort(paths.begin(), paths.end());
  return paths;
}

// By enforceCompatVersion in dyld 852. The dyld of macOS 12 has no such check.
bool DyldSystem::checks_compatibility_of(const MachOImage& library) const {
  return m_os_version != 0 && m_os_version < macho_version(12) && library.minimum_os < macho_version(10, 14);
}

}  // namespace stackmend
