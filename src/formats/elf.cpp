// The headers and the dynamic segment. Symbols are in elf_symbols.cpp.
#include "formats/elf.h"

#include <array>

#include "base/format.h"

namespace stackmend {
namespace {

enum : uint32_t { ET_EXEC = 2, ET_DYN = 3 };
enum : uint32_t { PT_LOAD = 1, PT_DYNAMIC = 2, PT_INTERP = 3, PT_GNU_STACK = 0x6474e551, PF_X = 1 };
// Where glibc's stackinfo.h presumes one for a file without PT_GNU_STACK: i386, PowerPC, 32-bit ARM and
// x86-64.
constexpr std::array<uint16_t, 4> k_executable_stack_by_default = {3, 20, 40, 62};
enum : uint64_t {
  DT_NEEDED = 1,
  DT_PLTRELSZ = 2,
  DT_HASH = 4,
  DT_STRTAB = 5,
  DT_SYMTAB = 6,
  DT_RELA = 7,
  DT_RELASZ = 8,
  DT_STRSZ = 10,
  DT_SONAME = 14,
  DT_RPATH = 15,
  DT_REL = 17,
  DT_RELSZ = 18,
  DT_PLTREL = 20,
  DT_JMPREL = 23,
  DT_BIND_NOW = 24,
  DT_RUNPATH = 29,
  DT_FLAGS = 30,
  DT_GNU_HASH = 0x6ffffef5,
  DT_VERSYM = 0x6ffffff0,
  DT_RELACOUNT = 0x6ffffff9,
  DT_FLAGS_1 = 0x6ffffffb,
  DT_VERDEF = 0x6ffffffc,
  DT_VERDEFNUM = 0x6ffffffd,
  DT_VERNEED = 0x6ffffffe,
  DT_VERNEEDNUM = 0x6fffffff,
  DT_FILTER = 0x7fffffff,
};
enum : uint64_t { DF_BIND_NOW = 8, DF_1_NOW = 1, DF_1_NODEFLIB = 0x800, DF_1_PIE = 0x8000000 };
enum : uint32_t { VER_FLG_BASE = 1, VER_FLG_WEAK = 2, SHT_NOBITS = 8 };

// Far above any real file, and low enough that a damaged count cannot stall the reader.
constexpr uint64_t k_most_entries = 4096;

}  // namespace

std::string ElfPlatform::architecture() const {
  switch (machine) {
    case 3:
      return "i686";
    case 21:
      return big_endian ? "ppc64" : "ppc64le";
    case 22:
      return "s390x";
    case 40:
      return "armv7l";
    case 62:
      return is_64_bit ? "x86_64" : "x32";
    case 183:
      return "aarch64";
    case 243:
      return "riscv64";
    case 258:
      return "loongarch64";
    default:
      return compose("ELF machine {}", machine);
  }
}

ElfFile::ElfFile(std::string_view bytes) {
  constexpr size_t k_header_size = 64;
  if (bytes.size() < k_header_size) {
    defect = BinaryDefect::too_short;
    return;
  }
  if (!bytes.starts_with("\177ELF")) {
    defect = BinaryDefect::other_format;
    return;
  }
  m_bytes = ByteReader(bytes, bytes[5] == 2);
  platform = {.is_64_bit = bytes[4] == 2, .big_endian = bytes[5] == 2, .machine = m_bytes.u16(18)};
  is_shared_object = m_bytes.u16(16) == ET_DYN;
  is_executable = m_bytes.u16(16) == ET_EXEC;
  if (!is_shared_object && !is_executable) {
    defect = BinaryDefect::malformed;
    return;
  }
  const std::optional<Segment> dynamic = read_segments();
  if (defect != BinaryDefect::none) return;
  if (dynamic) read_dynamic(*dynamic);
  if (is_shared_object && m_symbols == 0) defect = BinaryDefect::malformed;
  // Linkers before 2017 did not mark position-independent executables.
  is_executable |= !interpreter.empty() && soname.empty();
}

std::optional<ElfFile::Segment> ElfFile::read_segments() {
  const bool wide = platform.is_64_bit;
  const uint64_t table = word(wide ? 32 : 28);
  const uint64_t entry_size = m_bytes.u16(wide ? 54 : 42);
  const uint64_t count = m_bytes.u16(wide ? 56 : 44);
  if (entry_size != (wide ? 56 : 32) || count > k_most_entries) {
    defect = BinaryDefect::malformed;
    return std::nullopt;
  }
  mapped_size = table + count * entry_size;
  if (!m_bytes.has(table, count * entry_size)) defect = BinaryDefect::truncated;
  wants_executable_stack = includes(k_executable_stack_by_default, platform.machine);
  std::optional<Segment> dynamic;
  for (uint64_t at = table; at < table + count * entry_size && m_bytes.has(at, entry_size);
       at += entry_size) {
    const Segment segment = {word(at + 2 * word_size()), word(at + word_size()), word(at + 4 * word_size())};
    const uint32_t type = m_bytes.u32(at);
    if (type == PT_LOAD && segment.size > 0) {
      m_segments.push_back(segment);
      mapped_size = std::max(mapped_size, segment.offset + segment.size);
      if (!m_bytes.has(segment.offset, segment.size)) defect = BinaryDefect::truncated;
    }
    if (type == PT_DYNAMIC) dynamic = segment;
    if (type == PT_INTERP) interpreter = m_bytes.c_string(segment.offset);
    if (type == PT_GNU_STACK) wants_executable_stack = (m_bytes.u32(at + (wide ? 4 : 24)) & PF_X) != 0;
  }
  return dynamic;
}

uint64_t ElfFile::file_offset(uint64_t address) const {
  for (const Segment& segment : m_segments) {
    if (address != 0 && address >= segment.address && address - segment.address < segment.size) {
      return segment.offset + (address - segment.address);
    }
  }
  return 0;
}

void ElfFile::read_dynamic(const Segment& dynamic) {
  Tags tags;
  for (uint64_t at = file_offset(dynamic.address); at != 0 && word(at) != 0 && tags.size() < k_most_entries;
       at += 2 * word_size()) {
    tags.emplace_back(word(at), word(at + word_size()));
  }
  const auto find = [&](uint64_t wanted) -> std::optional<uint64_t> {
    for (auto tag = tags.rbegin(); tag != tags.rend(); ++tag) {
      if (tag->first == wanted) return tag->second;
    }
    return std::nullopt;
  };
  const auto number = [&](uint64_t tag) { return find(tag).value_or(0); };
  const auto table = [&](uint64_t tag) { return file_offset(number(tag)); };

  is_dynamic = true;
  m_strings = ByteReader(m_bytes.slice(table(DT_STRTAB), number(DT_STRSZ)));
  m_symbols = table(DT_SYMTAB);
  if (const uint64_t offset = table(DT_GNU_HASH)) read_gnu_hash(offset);
  m_sysv_hash = table(DT_HASH);
  m_versions = table(DT_VERSYM);
  for (const auto& [tag, value] : tags) {
    if (tag == DT_NEEDED || tag == DT_FILTER) needed.push_back(string_at(value));
    if (tag == DT_SONAME) soname = string_at(value);
    if (tag == DT_RPATH) rpath = string_at(value);
    if (tag == DT_RUNPATH) runpath = string_at(value);
  }
  binds_now =
      find(DT_BIND_NOW) || (number(DT_FLAGS) & DF_BIND_NOW) != 0 || (number(DT_FLAGS_1) & DF_1_NOW) != 0;
  skips_default_directories = (number(DT_FLAGS_1) & DF_1_NODEFLIB) != 0;
  is_executable |= (number(DT_FLAGS_1) & DF_1_PIE) != 0;

  const uint64_t with_addend = 3 * word_size();
  const uint64_t without_addend = 2 * word_size();
  if (find(DT_RELA)) {
    // The leading relative relocations name no symbol, and are most of a large library's table.
    const uint64_t skipped = std::min(number(DT_RELACOUNT), number(DT_RELASZ) / with_addend) * with_addend;
    m_data_relocations = {table(DT_RELA) + skipped, number(DT_RELASZ) - skipped, with_addend};
  } else {
    m_data_relocations = {table(DT_REL), number(DT_RELSZ), without_addend};
  }
  m_call_relocations = {table(DT_JMPREL), number(DT_PLTRELSZ),
                        number(DT_PLTREL) == DT_RELA ? with_addend : without_addend};
  read_version_needs(table(DT_VERNEED), number(DT_VERNEEDNUM));
  read_version_definitions(table(DT_VERDEF), number(DT_VERDEFNUM));
}

void ElfFile::name_version(uint16_t index, std::string_view version, std::string_view library) {
  index &= 0x7fff;
  if (index >= m_version_names.size()) m_version_names.resize(index + 1U);
  m_version_names[index] = {version, library};
}

void ElfFile::read_version_needs(uint64_t offset, uint64_t count) {
  for (uint64_t i = 0; offset != 0 && i < std::min(count, k_most_entries); ++i) {
    const std::string_view library = string_at(m_bytes.u32(offset + 4));
    uint64_t entry = offset + m_bytes.u32(offset + 8);
    while (m_bytes.has(entry, 16) && version_needs.size() < k_most_entries) {
      const std::string_view version = string_at(m_bytes.u32(entry + 8));
      version_needs.push_back({library, version, (m_bytes.u16(entry + 4) & VER_FLG_WEAK) != 0});
      name_version(m_bytes.u16(entry + 6), version, library);
      if (m_bytes.u32(entry + 12) == 0) break;
      entry += m_bytes.u32(entry + 12);
    }
    if (m_bytes.u32(offset + 12) == 0) break;
    offset += m_bytes.u32(offset + 12);
  }
}

void ElfFile::read_version_definitions(uint64_t offset, uint64_t count) {
  for (uint64_t i = 0; offset != 0 && i < std::min(count, k_most_entries); ++i) {
    const std::string_view version = string_at(m_bytes.u32(offset + m_bytes.u32(offset + 12)));
    defined_versions.push_back(version);
    // The base entry names the file. Its symbols count as having no version.
    if ((m_bytes.u16(offset + 2) & VER_FLG_BASE) == 0) name_version(m_bytes.u16(offset + 4), version, {});
    if (m_bytes.u32(offset + 16) == 0) break;
    offset += m_bytes.u32(offset + 16);
  }
}

std::string_view ElfFile::section(std::string_view name) const {
  const bool wide = platform.is_64_bit;
  const uint64_t table = word(wide ? 40 : 32);
  const uint64_t entry_size = wide ? 64 : 40;
  const uint64_t count = m_bytes.u16(wide ? 60 : 48);
  if (table == 0 || !m_bytes.has(table, count * entry_size)) return {};
  const auto contents = [&](uint64_t header) {
    if (m_bytes.u32(header + 4) == SHT_NOBITS) return std::string_view();
    return m_bytes.slice(word(header + 8 + 2 * word_size()), word(header + 8 + 3 * word_size()));
  };
  const ByteReader names(contents(table + entry_size * m_bytes.u16(wide ? 62 : 50)));
  for (uint64_t header = table; header < table + count * entry_size; header += entry_size) {
    if (names.c_string(m_bytes.u32(header)) == name) return contents(header);
  }
  return {};
}

}  // namespace stackmend
