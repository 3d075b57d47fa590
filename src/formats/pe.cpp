// "MZ", with the offset of "PE\0\0" at 0x3C. Then 20 bytes of COFF header, the optional header with the data
// directories at its end, and 40 bytes for each section. Tables refer to each other by addresses relative to
// the image, which the section table turns into offsets. Source:
// https://learn.microsoft.com/windows/win32/debug/pe-format
#include "formats/pe.h"

#include "base/format.h"

namespace stackmend {
namespace {

enum PeDirectory : uint32_t {
  k_pe_exports = 0,
  k_pe_imports = 1,
  k_pe_resources = 2,
  k_pe_delay_imports = 13,
  k_pe_clr = 14
};

// No real file comes near these, and a crafted one must not cost their product in time.
constexpr size_t k_most_pe_sections = 96;
constexpr size_t k_most_pe_dependencies = 1024;
constexpr size_t k_most_pe_symbols = 1 << 16;

}  // namespace

std::string PeSymbol::label() const {
  return name.empty() ? compose("ordinal {}", ordinal) : std::string(name);
}

PeFile::PeFile(std::string_view bytes) : m_bytes(bytes) {
  if (!read_headers()) return;
  is_managed = directory(k_pe_clr).address != 0;
  read_exports();
  read_dependencies(k_pe_imports);
  read_dependencies(k_pe_delay_imports);
}

bool PeFile::read_headers() {
  const auto refuse = [&](BinaryDefect why) {
    defect = why;
    return false;
  };
  if (m_bytes.slice(0, 2) != "MZ") return refuse(BinaryDefect::other_format);
  const uint64_t header = m_bytes.u32(0x3C);
  if (!m_bytes.has(0x3C, 4) || !m_bytes.has(header, 26)) return refuse(BinaryDefect::too_short);
  const uint64_t optional = header + 24;
  const uint16_t magic = m_bytes.u16(optional);
  if (m_bytes.u32(header) != 0x4550 || (magic != 0x10B && magic != 0x20B))
    return refuse(BinaryDefect::malformed);
  m_is_64_bit = magic == 0x20B;
  machine = m_bytes.u16(header + 4);
  is_dll = (m_bytes.u16(header + 22) & 0x2000) != 0;
  linker_version = {m_bytes.u8(optional + 2), m_bytes.u8(optional + 3)};
  const uint64_t directories = optional + (m_is_64_bit ? 112 : 96);
  m_directories = ByteReader(m_bytes.slice(directories, 8ULL * m_bytes.u32(directories - 4)));

  const uint64_t table = optional + m_bytes.u16(header + 20);
  const uint64_t count = m_bytes.u16(header + 6);
  if (!m_bytes.has(table, 40 * count)) return refuse(BinaryDefect::too_short);
  for (uint64_t entry = table; entry < table + 40 * count; entry += 40) {
    const Section section{before(m_bytes.slice(entry, 8), {"\0", 1}), m_bytes.u32(entry + 12),
                          m_bytes.u32(entry + 20), m_bytes.u32(entry + 16)};
    if (section.size == 0 || section.offset == 0) continue;
    mapped_size = std::max(mapped_size, uint64_t{section.offset} + section.size);
    if (m_sections.size() < k_most_pe_sections) m_sections.push_back(section);
  }
  return mapped_size <= m_bytes.size() || refuse(BinaryDefect::truncated);
}

PeFile::Directory PeFile::directory(uint32_t index) const {
  return {m_directories.u32(8ULL * index), m_directories.u32(8ULL * index + 4)};
}

ByteReader PeFile::at(uint64_t address) const {
  for (const Section& section : m_sections) {
    const uint64_t inside = address - section.address;
    if (address >= section.address && inside < section.size)
      return ByteReader(m_bytes.slice(section.offset + inside, section.size - inside));
  }
  return {};
}

void PeFile::read_dependencies(uint32_t directory_index) {
  const bool is_delayed = directory_index == k_pe_delay_imports;
  if (directory(directory_index).address == 0) return;
  const ByteReader table = at(directory(directory_index).address);
  for (uint64_t entry = 0; dependencies.size() < k_most_pe_dependencies; entry += is_delayed ? 32 : 20) {
    const uint32_t name = table.u32(entry + (is_delayed ? 4 : 12));
    // Visual C++ 6 wrote absolute addresses into the delay-load table, and left its first bit clear.
    if (name == 0 || (is_delayed && (table.u32(entry) & 1) == 0)) return;
    // Old linkers leave out the lookup table, and the address table stands in for it.
    const uint32_t symbols = table.u32(entry + (is_delayed || table.u32(entry) == 0 ? 16 : 0));
    const std::string_view text = at(name).c_string(0);
    if (text.empty()) {
      if (!is_delayed) defect = BinaryDefect::malformed;
      return;
    }
    // The loader passes over a DLL from which nothing is imported.
    if (at(symbols).u32(0) != 0) dependencies.push_back({text, is_delayed, symbols});
  }
}

void PeFile::read_exports() {
  m_exports = directory(k_pe_exports);
  if (m_exports.address == 0) return;
  const ByteReader table = at(m_exports.address);
  const auto array = [&](uint64_t field, uint64_t size) {
    return ByteReader(at(table.u32(field)).slice(0, size));
  };
  own_name = at(table.u32(12)).c_string(0);
  m_first_ordinal = table.u32(16);
  m_functions = array(28, 4ULL * table.u32(20));
  m_names = array(32, 4ULL * table.u32(24));
  m_name_indexes = array(36, 2ULL * table.u32(24));
}

std::string PeFile::architecture() const {
  switch (machine) {
    case 0x14C:
      return "i686";
    case 0x1C4:
      return "armv7l";
    case 0x8664:
      return "x86_64";
    case 0xAA64:
      return "aarch64";
    default:
      return compose("PE machine {}", machine);
  }
}

std::vector<PeSymbol> PeFile::symbols_of(const PeDependency& dependency) const {
  const ByteReader table = at(dependency.symbols_address);
  const uint64_t width = m_is_64_bit ? 8 : 4;
  std::vector<PeSymbol> symbols;
  for (uint64_t entry = 0; symbols.size() < k_most_pe_symbols; entry += width) {
    const uint64_t value = m_is_64_bit ? table.u64(entry) : table.u32(entry);
    if (value == 0) break;
    if (value >> (8 * width - 1) != 0) {
      symbols.push_back({.ordinal = static_cast<uint16_t>(value)});
    } else if (const ByteReader named = at(value); !named.c_string(2).empty()) {
      symbols.push_back({named.c_string(2), named.u16(0)});
    }
  }
  return symbols;
}

PeExport PeFile::export_at(uint64_t index) const {
  const uint32_t address = m_functions.u32(4 * index);
  // An address within the export directory is that of a forwarder's text.
  const bool forwards = address >= m_exports.address && address - m_exports.address < m_exports.size;
  return {address != 0, address != 0 && forwards ? at(address).c_string(0) : ""};
}

PeExport PeFile::find_export(const PeSymbol& wanted) const {
  if (wanted.name.empty())
    return wanted.ordinal < m_first_ordinal ? PeExport() : export_at(wanted.ordinal - m_first_ordinal);
  // The loader tries the hint, and then bisects the sorted names.
  auto high = static_cast<uint32_t>(m_names.size() / 4);
  if (wanted.ordinal < high && export_name(wanted.ordinal) == wanted.name)
    return export_at(m_name_indexes.u16(2ULL * wanted.ordinal));
  for (uint32_t low = 0; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    const int order = export_name(middle).compare(wanted.name);
    if (order == 0) return export_at(m_name_indexes.u16(2ULL * middle));
    order < 0 ? low = middle + 1 : high = middle;
  }
  return {};
}

void PeFile::for_each_export(const std::function<void(const PeSymbol&, const PeExport&)>& visit) const {
  std::vector<bool> is_named(std::min<uint64_t>(m_functions.size() / 4, k_most_pe_symbols));
  for (uint32_t i = 0; i < m_names.size() / 4; ++i) {
    const uint16_t index = m_name_indexes.u16(2ULL * i);
    if (index >= is_named.size()) continue;
    is_named[index] = true;
    visit({export_name(i), i}, export_at(index));
  }
  for (uint32_t index = 0; index < is_named.size(); ++index) {
    if (!is_named[index] && export_at(index).exists)
      visit({.ordinal = m_first_ordinal + index}, export_at(index));
  }
}

std::string_view PeFile::section(std::string_view name) const {
  for (const Section& each : m_sections) {
    if (each.name == name.substr(0, 8)) return m_bytes.slice(each.offset, each.size);
  }
  return {};
}

std::optional<Version> PeFile::file_version() const {
  const ByteReader tree = at(directory(k_pe_resources).address);
  constexpr uint32_t k_version_type = 16;
  constexpr uint32_t k_subdirectory = 0x80000000;
  // The levels are type, name and language. A directory has 16 bytes of header, then its entries of 8.
  const uint64_t types = uint64_t{tree.u16(12)} + tree.u16(14);
  for (uint64_t entry = 16; entry < 16 + 8 * types; entry += 8) {
    if (tree.u32(entry) != k_version_type) continue;
    uint32_t node = tree.u32(entry + 4);
    for (int level = 0; level < 2; ++level) node = tree.u32((node & ~k_subdirectory) + 20ULL);
    const ByteReader info = at(tree.u32(node));
    if (info.u32(40) != 0xFEEF04BD) break;
    return Version::parse(compose("{}.{}.{}.{}", info.u16(50), info.u16(48), info.u16(54), info.u16(52)));
  }
  return std::nullopt;
}

}  // namespace stackmend
