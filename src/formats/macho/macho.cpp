// The fat table, the header and the load commands. Symbols are in macho_symbols.cpp.
#include "formats/macho/macho.h"

#include <array>

#include "base/format.h"

namespace stackmend {
namespace {

enum : uint32_t {
  k_magic_32 = 0xfeedface,
  k_magic_64 = 0xfeedfacf,
  k_fat_magic_32 = 0xcafebabe,
  k_fat_magic_64 = 0xcafebabf,
};

enum : uint32_t {
  k_lc_segment = 0x1,
  k_lc_symtab = 0x2,
  k_lc_load_dylib = 0xc,
  k_lc_id_dylib = 0xd,
  k_lc_load_weak_dylib = 0x18,
  k_lc_segment_64 = 0x19,
  k_lc_rpath = 0x1c,
  k_lc_code_signature = 0x1d,
  k_lc_reexport_dylib = 0x1f,
  k_lc_lazy_load_dylib = 0x20,
  k_lc_dyld_info = 0x22,
  k_lc_load_upward_dylib = 0x23,
  k_lc_version_min_macos = 0x24,
  k_lc_version_min_iphoneos = 0x25,
  k_lc_build_version = 0x32,
  k_lc_exports_trie = 0x33,
  k_lc_chained_fixups = 0x34,
  k_lc_required_bit = 0x80000000,
};

// A class file has its version, 45 or more, where a fat file counts its slices.
constexpr uint32_t k_most_slices = 30;

bool is_thin_macho(std::string_view bytes) {
  const uint32_t magic = ByteReader(bytes).u32(0);
  return magic == k_magic_32 || magic == k_magic_64;
}

bool is_fat_macho(std::string_view bytes) {
  const ByteReader table(bytes, true);
  return (table.u32(0) == k_fat_magic_32 || table.u32(0) == k_fat_magic_64) && table.u32(4) <= k_most_slices;
}

std::string cpu_name(uint32_t type, uint32_t subtype) {
  subtype &= 0xffffff;
  switch (type) {
    case 7:
      return "i386";
    case 12:
      return "arm";
    case 18:
      return "ppc";
    case 0x1000007:
      return subtype == 8 ? "x86_64h" : "x86_64";
    case 0x100000c:
      return subtype == 2 ? "arm64e" : "arm64";
    case 0x1000012:
      return "ppc64";
    default:
      return compose("CPU type {}", type);
  }
}

std::string_view apple_platform_name(uint32_t number) {
  constexpr std::array<std::string_view, 8> k_names = {
      "macOS", "macOS", "iOS", "tvOS", "watchOS", "bridgeOS", "Mac Catalyst", "the iOS simulator"};
  return number < k_names.size() ? k_names[number] : "another of Apple's systems";
}

std::string_view padded_name(const ByteReader& fields, uint64_t offset) {
  const std::string_view name = fields.slice(offset, 16);
  return name.substr(0, name.find('\0'));
}

}  // namespace

bool is_macho(std::string_view bytes) { return is_thin_macho(bytes) || is_fat_macho(bytes); }

std::string version_text(MachOVersion version) {
  const std::string text = compose("{}.{}", version >> 16, version >> 8 & 0xff);
  return (version & 0xff) == 0 ? text : compose("{}.{}", text, version & 0xff);
}

MachOImage::MachOImage(std::string_view bytes) : m_bytes(bytes), m_is_64_bit(m_bytes.u32(0) == k_magic_64) {
  const uint64_t header_size = m_is_64_bit ? 32 : 28;
  if (bytes.size() < header_size || !is_thin_macho(bytes)) {
    defect = bytes.size() < header_size ? BinaryDefect::too_short : BinaryDefect::other_format;
    return;
  }
  architecture = cpu_name(m_bytes.u32(4), m_bytes.u32(8));
  const uint32_t file_type = m_bytes.u32(12);
  type = file_type == 2   ? Type::executable
         : file_type == 6 ? Type::dylib
         : file_type == 8 ? Type::bundle
                          : Type::other;
  is_two_level = (m_bytes.u32(24) & 0x80) != 0;

  const ByteReader commands(table_at(header_size, m_bytes.u32(20)));
  uint64_t offset = 0;
  for (uint32_t left = commands.size() == m_bytes.u32(20) ? m_bytes.u32(16) : 0; left > 0; --left) {
    const uint32_t size = commands.u32(offset + 4);
    if (size < 8 || !commands.has(offset, size)) {
      defect = BinaryDefect::malformed;
      return;
    }
    read_command(commands.u32(offset) & ~k_lc_required_bit, ByteReader(commands.slice(offset, size)));
    offset += size;
  }
  if (mapped_size > bytes.size()) defect = BinaryDefect::truncated;
}

std::string_view MachOImage::table_at(uint64_t offset, uint64_t size) {
  if (size == 0) return {};
  mapped_size = std::max(mapped_size, size > ~offset ? ~uint64_t{0} : offset + size);
  return m_bytes.slice(offset, size);
}

void MachOImage::read_command(uint32_t command, const ByteReader& fields) {
  const auto table = [&](uint64_t field) { return table_at(fields.u32(field), fields.u32(field + 4)); };
  switch (command) {
    case k_lc_segment:
    case k_lc_segment_64:
      read_segment(fields);
      break;
    case k_lc_symtab:
      m_symbols = {table_at(fields.u32(8), uint64_t{fields.u32(12)} * (m_is_64_bit ? 16 : 12)), table(16)};
      break;
    case k_lc_id_dylib:
      install_name = fields.c_string(fields.u32(8));
      compatibility_version = fields.u32(20);
      break;
    case k_lc_load_dylib:
    case k_lc_load_weak_dylib:
    case k_lc_reexport_dylib:
    case k_lc_lazy_load_dylib:
    case k_lc_load_upward_dylib:
      read_dependency(command, fields);
      break;
    case k_lc_rpath:
      rpaths.push_back(fields.c_string(fields.u32(8)));
      break;
    case k_lc_code_signature:
      signature = table(8);
      break;
    case k_lc_dyld_info:
      m_has_dyld_tables = true;
      m_binds = table(16);
      m_lazy_binds = table(32);
      m_export_trie = table(40);
      break;
    case k_lc_exports_trie:
      m_export_trie = table(8);
      break;
    case k_lc_chained_fixups:
      m_has_dyld_tables = true;
      m_chained_fixups = table(8);
      break;
    case k_lc_version_min_iphoneos:
      platform = "iOS";
      [[fallthrough]];
    case k_lc_version_min_macos:
      minimum_os = fields.u32(8);
      sdk = fields.u32(12);
      break;
    case k_lc_build_version:
      // A library that also serves Mac Catalyst has a command for each platform.
      if (minimum_os != 0 && platform == "macOS") break;
      platform = apple_platform_name(fields.u32(8));
      minimum_os = fields.u32(12);
      sdk = fields.u32(16);
      break;
    default:
      break;
  }
}

void MachOImage::read_segment(const ByteReader& fields) {
  const uint64_t word_size = m_is_64_bit ? 8 : 4;
  const auto word = [&](uint64_t at) { return m_is_64_bit ? fields.u64(at) : fields.u32(at); };
  table_at(word(24 + 2 * word_size), word(24 + 3 * word_size));
  const uint64_t section_size = m_is_64_bit ? 80 : 68;
  for (uint64_t at = 40 + 4 * word_size; fields.has(at, section_size); at += section_size) {
    // Sections of zeros have no offset.
    if (const uint32_t offset = fields.u32(at + 32 + 2 * word_size); offset != 0)
      m_sections.emplace_back(padded_name(fields, at), m_bytes.slice(offset, word(at + 32 + word_size)));
  }
}

void MachOImage::read_dependency(uint32_t command, const ByteReader& fields) {
  // From macOS 15 a marker in place of the timestamp says that flags follow.
  const bool has_flags = fields.u32(12) == 0x1a741800 && fields.u32(8) == 28;
  const uint32_t flags = has_flags ? fields.u32(24) : 0;
  dependencies.push_back(
      {.name = fields.c_string(fields.u32(8)),
       .compatibility_version = fields.u32(20),
       .is_weak = command == k_lc_load_weak_dylib || command == k_lc_lazy_load_dylib || (flags & 1) != 0,
       .is_reexported = command == k_lc_reexport_dylib || (flags & 2) != 0});
}

std::string_view MachOImage::section(std::string_view name) const {
  for (const auto& [each, contents] : m_sections) {
    if (each == name) return contents;
  }
  return {};
}

MachOFile::MachOFile(std::string_view bytes) {
  if (!is_fat_macho(bytes)) {
    MachOImage image(bytes);
    defect = image.defect;
    mapped_size = image.mapped_size;
    if (!image.architecture.empty()) images.push_back(std::move(image));
    return;
  }
  const ByteReader table(bytes, true);
  const bool is_wide = table.u32(0) == k_fat_magic_64;
  const uint64_t entry_size = is_wide ? 32 : 20;
  mapped_size = 8 + table.u32(4) * entry_size;
  for (uint64_t at = 8, end = mapped_size; at < end && table.has(at, entry_size); at += entry_size) {
    const uint64_t offset = is_wide ? table.u64(at + 8) : table.u32(at + 8);
    const uint64_t size = is_wide ? table.u64(at + 16) : table.u32(at + 12);
    mapped_size = std::max(mapped_size, size > ~offset ? ~uint64_t{0} : offset + size);
    // The table names the CPU even of a slice that cannot be read, such as PowerPC's.
    images.emplace_back(table.slice(offset, size)).architecture = cpu_name(table.u32(at), table.u32(at + 4));
  }
  // dyld checks the whole table before it picks a slice.
  if (mapped_size > bytes.size()) {
    defect = BinaryDefect::truncated;
  } else if (images.empty()) {
    defect = BinaryDefect::malformed;
  }
}

const MachOImage* MachOFile::image_for(std::string_view architecture) const {
  const std::string_view wanted = architecture == "aarch64" ? "arm64"
                                  : architecture == "i686"  ? "i386"
                                                            : architecture;
  const MachOImage* found = nullptr;
  for (const MachOImage& image : images) {
    if (image.architecture == wanted) return &image;
    // Apple's own programs are arm64e, and run as arm64.
    const bool is_variant = wanted == "x86_64" ? image.architecture == "x86_64h"
                                               : wanted == "arm64" && image.architecture == "arm64e" &&
                                                     image.type == MachOImage::Type::executable;
    if (is_variant) found = &image;
  }
  return found;
}

Strings MachOFile::architectures() const {
  Strings names;
  for (const MachOImage& image : images) names.push_back(image.architecture);
  return names;
}

}  // namespace stackmend
