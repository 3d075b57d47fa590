// What an image imports, from its chained fixups, its bind opcodes or its symbol table, and what it exports.
#include <tuple>
#include <utility>

#include "formats/macho/macho.h"

namespace stackmend {
namespace {

// Reads on through a table. Past its end everything reads as zero.
class TableCursor {
 public:
  explicit TableCursor(std::string_view table, uint64_t offset = 0) : m_table(table), m_offset(offset) {}

  bool at_end() const { return m_offset >= m_table.size(); }
  uint8_t byte() { return m_table.u8(m_offset++); }
  void skip(uint64_t count) { m_offset = m_table.has(m_offset, count) ? m_offset + count : m_table.size(); }

  uint64_t uleb() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7fU} << shift;
      if (next < 0x80) break;
    }
    return value;
  }

  std::string_view text() {
    const std::string_view result = m_table.c_string(m_offset);
    skip(result.size() + 1);
    return result;
  }

 private:
  ByteReader m_table;
  uint64_t m_offset;
};

// The special ordinals are the highest numbers that the field can hold.
int signed_ordinal(uint32_t field, uint32_t range) {
  return field > range - 16 ? static_cast<int>(field) - static_cast<int>(range) : static_cast<int>(field);
}

void read_chained_imports(std::string_view table, std::vector<MachOImport>& imports) {
  const ByteReader fixups(table);
  const uint32_t format = fixups.u32(20);
  // The names are compressed, which no linker does.
  if (format < 1 || format > 3 || fixups.u32(24) != 0) return;
  const uint64_t entry_size = uint64_t{2} << format;
  uint64_t at = fixups.u32(8);
  for (uint32_t left = fixups.u32(16); left > 0 && fixups.has(at, entry_size); --left, at += entry_size) {
    const uint32_t bits = fixups.u32(at);
    const unsigned ordinal_bits = format == 3 ? 16 : 8;
    const uint64_t name = format == 3 ? fixups.u32(at + 4) : bits >> 9;
    imports.push_back({.name = fixups.c_string(fixups.u32(12) + name),
                       .ordinal = signed_ordinal(bits & ((1U << ordinal_bits) - 1), 1U << ordinal_bits),
                       .is_weak = (bits >> ordinal_bits & 1) != 0});
  }
}

void read_bind_opcodes(std::string_view table, bool is_lazy, std::vector<MachOImport>& imports) {
  MachOImport current{.is_lazy = is_lazy};
  bool is_new = false;
  for (TableCursor cursor(table); !cursor.at_end();) {
    const uint8_t byte = cursor.byte();
    const unsigned opcode = byte >> 4;
    const int immediate = byte & 0xf;
    // Each lazy bind is a little program of its own.
    if (opcode == 0 && !is_lazy) return;
    if (opcode == 1) current.ordinal = immediate;
    if (opcode == 2) current.ordinal = static_cast<int>(cursor.uleb() & 0xffff);
    if (opcode == 3) current.ordinal = immediate == 0 ? 0 : immediate - 16;
    if (opcode == 4) {
      current.name = cursor.text();
      current.is_weak = (immediate & 1) != 0;
    }
    is_new |= opcode >= 1 && opcode <= 4;
    const bool binds = opcode >= 9 && opcode <= 12;
    if (binds && std::exchange(is_new, false)) imports.push_back(current);
    // Addends, addresses and counts are of no interest.
    const bool has_operand = (opcode >= 6 && opcode <= 8) || opcode == 10 || byte == 0xd0;
    for (int operands = opcode == 12 ? 2 : has_operand ? 1 : 0; operands > 0; --operands) cursor.uleb();
  }
}

}  // namespace

void MachOImage::for_each_symbol(const std::function<void(std::string_view, bool, uint16_t)>& visit) const {
  const ByteReader entries(m_symbols.entries);
  const ByteReader strings(m_symbols.strings);
  const uint64_t entry_size = m_is_64_bit ? 16 : 12;
  for (uint64_t at = 0; entries.has(at, entry_size); at += entry_size) {
    // External, and neither private nor for the debugger.
    if (const uint8_t kind = entries.u8(at + 4); (kind & 0xf1) == 1) {
      const bool is_undefined = (kind & 0xe) == 0 || (kind & 0xe) == 0xc;
      visit(strings.c_string(entries.u32(at)), !is_undefined, entries.u16(at + 6));
    }
  }
}

std::vector<MachOImport> MachOImage::imports() const {
  std::vector<MachOImport> found;
  read_chained_imports(m_chained_fixups, found);
  read_bind_opcodes(m_binds, false, found);
  read_bind_opcodes(m_lazy_binds, true, found);
  if (!m_has_dyld_tables) {
    for_each_symbol([&](std::string_view name, bool is_defined, uint16_t description) {
      if (is_defined) return;
      found.push_back({.name = name,
                       .ordinal = is_two_level ? signed_ordinal(description >> 8, 256) : MachOImport::k_flat,
                       .is_weak = (description & 0x40) != 0,
                       .is_lazy = (description & 7) == 1});
    });
  }
  // Of two uses of a symbol the stricter one is kept.
  std::sort(found.begin(), found.end(), [](const MachOImport& left, const MachOImport& right) {
    if (left.ordinal != right.ordinal) return left.ordinal < right.ordinal;
    if (const int order = left.name.compare(right.name); order != 0) return order < 0;
    return std::tie(left.is_weak, left.is_lazy) < std::tie(right.is_weak, right.is_lazy);
  });
  const auto are_same = [](const MachOImport& left, const MachOImport& right) {
    return left.ordinal == right.ordinal && left.name == right.name;
  };
  found.erase(std::unique(found.begin(), found.end(), are_same), found.end());
  return found;
}

// A node of the trie is the size of its export's record, that record, and its edges: a text and an offset.
std::optional<MachOExport> MachOImage::find_export(std::string_view name) const {
  if (m_export_trie.empty()) {
    bool is_there = false;
    if (!m_has_dyld_tables) {
      for_each_symbol(
          [&](std::string_view each, bool is_defined, uint16_t) { is_there |= is_defined && each == name; });
    }
    return is_there ? std::optional(MachOExport()) : std::nullopt;
  }
  TableCursor node(m_export_trie);
  // ld64 writes empty edges too, and in a damaged trie those may lead in circles.
  constexpr size_t k_most_empty_edges = 128;
  size_t steps_left = name.size() + k_most_empty_edges;
  for (uint64_t record_size = node.uleb(); !name.empty() || record_size == 0; record_size = node.uleb()) {
    if (steps_left-- == 0) return std::nullopt;
    node.skip(record_size);
    std::optional<uint64_t> next;
    for (int edges = node.byte(); edges > 0 && !next; --edges) {
      const std::string_view edge = node.text();
      const uint64_t child = node.uleb();
      if (!name.starts_with(edge)) continue;
      name.remove_prefix(edge.size());
      next = child;
    }
    if (!next) return std::nullopt;
    node = TableCursor(m_export_trie, *next);
  }
  constexpr uint64_t k_reexport_flag = 8;
  if ((node.uleb() & k_reexport_flag) == 0) return MachOExport();
  const int ordinal = static_cast<int>(node.uleb() & 0xffff);
  return MachOExport{ordinal, node.text()};
}

void MachOImage::for_each_export(const std::function<void(std::string_view)>& visit) const {
  if (!m_has_dyld_tables && m_export_trie.empty()) {
    for_each_symbol([&](std::string_view name, bool is_defined, uint16_t) {
      if (is_defined) visit(name);
    });
    return;
  }
  struct Edge {
    size_t prefix_size;
    std::string_view text;
    uint64_t node;
  };
  std::vector<Edge> pending = {{0, "", 0}};
  std::vector<bool> is_visited(m_export_trie.size());
  std::string name;
  while (!pending.empty()) {
    const Edge edge = pending.back();
    pending.pop_back();
    // A damaged trie may lead in circles.
    if (edge.node >= is_visited.size() || is_visited[edge.node]) continue;
    is_visited[edge.node] = true;
    name.resize(edge.prefix_size);
    name += edge.text;
    TableCursor node(m_export_trie, edge.node);
    const uint64_t record_size = node.uleb();
    if (record_size != 0) visit(name);
    node.skip(record_size);
    constexpr size_t k_longest_symbol = 1 << 16;
    for (int edges = name.size() < k_longest_symbol ? node.byte() : 0; edges > 0 && !node.at_end(); --edges) {
      const std::string_view text = node.text();
      pending.push_back({name.size(), text, node.uleb()});
    }
  }
}

}  // namespace stackmend
