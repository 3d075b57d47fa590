// The part of DyldSystem for what macOS refuses: by quarantine, by signatures and by its own version.
#include "base/answer_book.h"
#include "base/format.h"
#include "base/hash.h"
#include "base/path.h"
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

// By dyld's Platform.cpp, which counts years: 10.20 is as new as 15, and a missing version wraps around.
MachOVersion in_new_numbering(MachOVersion version) {
  if (version < macho_version(10)) return ~MachOVersion{0};
  const uint32_t minor = version >> 8 & 0xff;
  return version >> 16 == 10 && minor >= 16 ? macho_version(minor - 5) : version;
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
  if (has_protection && is_inside_any(path, macos_facts().protected_folders)) {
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

// By enforceNoDuplicateRPaths in dyld's mach_o/Policy.cpp, whose later editions ask for a newer SDK.
bool DyldSystem::refuses_duplicate_rpath_in(const MachOImage& image) const {
  const MachOVersion first_sdk = macho_version(15, m_os_version < macho_version(16) ? 0 : 4);
  return m_os_version >= macho_version(15, 4) && in_new_numbering(image.sdk) >= first_sdk &&
         !duplicate_rpath_of(image).empty();
}

// Many wheels bundle a library that was built for the builder's macOS, and work on older ones all the same.
bool DyldSystem::is_in_wheel_for_this_os(const LibraryFile& file) const {
  if (m_python == nullptr) return false;
  const auto find = [&] {
    std::set<std::string_view> paths;
    for (const Package& package : m_python->packages) {
      const std::string wheel = m_machine.files.read_text(package.record + "/WHEEL").value_or("");
      const std::vector<std::string_view> tag = split(after(wheel, "-macosx_"), '_');
      const auto part = [&](size_t i) { return static_cast<uint8_t>(parse_number(tag[i]).value_or(255)); };
      if (tag.size() < 2 || macho_version(part(0), part(1)) > m_os_version) continue;
      for (const RecordedFile& each : package.files) {
        if (is_library_name(each.path, Os::macos)) paths.insert(each.path);
      }
    }
    return paths;
  };
  return m_libraries_tagged_for_this_os.get(find).contains(file.path);
}

Refusal DyldSystem::judge(const LibraryFile& file) const {
  const MachOImage& image = as_macho(*file.library).image();
  const CodeSignature signature = as_macho(*file.library).signature();
  if (is_quarantined(file)) return Refusal::quarantined;
  if (m_cpu == "aarch64" && !signature.is_present) return Refusal::not_signed;
  const auto is_changed = [&] { return is_first_page_changed(image, signature); };
  if (m_cpu == "aarch64" && ask_if(m_machine.files, file.path, {"changed after signing"}, is_changed))
    return Refusal::changed_after_signing;
  if (m_required_team && signature.team != *m_required_team) return Refusal::other_signer;
  if (refuses_duplicate_rpath_in(image)) return Refusal::duplicate_rpath;
  if (m_os_version == 0 || macos_release_of(image.minimum_os) <= m_os_version) return Refusal::none;
  return is_in_wheel_for_this_os(file) ? Refusal::may_need_newer_os : Refusal::needs_newer_os;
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
