#pragma once

#include <functional>

#include "base/bytes.h"
#include "base/text.h"
#include "formats/binary_format.h"

// Mach-O files as dyld sees them. The layouts are those of LLVM's BinaryFormat/MachO.h and of Apple's
// mach-o/fixup-chains.h. A symbol is its name in C with an underscore before it.
namespace stackmend {

// X.Y.Z, packed as Mach-O packs it, so that numbers compare as versions do.
using MachOVersion = uint32_t;

constexpr MachOVersion macho_version(uint32_t major, uint32_t minor = 0) { return major << 16 | minor << 8; }
// "14.0", "1.2.11"
std::string version_text(MachOVersion version);

// As C and the other formats spell it.
inline std::string_view without_underscore(std::string_view symbol) {
  return symbol.starts_with('_') ? symbol.substr(1) : symbol;
}

struct MachODependency {
  std::string_view name;  // the install name
  MachOVersion compatibility_version = 0;
  bool is_weak = false;  // it may be absent
  bool is_reexported = false;
};

// A symbol that an image expects from another.
struct MachOImport {
  // Ordinals from 1 on count the dependencies.
  enum : int { k_self = 0, k_program = -1, k_flat = -2, k_weak_definition = -3 };

  std::string_view name;
  int ordinal = k_flat;
  bool is_weak = false;  // it may be absent
  bool is_lazy = false;  // only ever called, through a stub
};

struct MachOExport {
  // For a symbol that is only passed on: the dependency that has it, and its name there.
  int from_ordinal = 0;
  std::string_view from_name;
};

// The code for one CPU. It refers to the bytes and must not outlive them.
class MachOImage {
 public:
  enum class Type { other, executable, dylib, bundle };

  explicit MachOImage(std::string_view bytes);

  BinaryDefect defect = BinaryDefect::none;
  uint64_t mapped_size = 0;  // the least size that the image must have
  std::string architecture;  // as lipo spells it: "arm64", "x86_64"
  Type type = Type::other;
  std::string_view platform = "macOS";
  MachOVersion minimum_os = 0;
  MachOVersion sdk = 0;
  std::string_view install_name;
  MachOVersion compatibility_version = 0;
  std::vector<MachODependency> dependencies;
  std::vector<std::string_view> rpaths;
  bool is_two_level = false;
  std::string_view signature;  // empty if it is not signed

  std::string_view bytes() const { return m_bytes.slice(0, m_bytes.size()); }
  // Each once for each library that it is expected from.
  std::vector<MachOImport> imports() const;
  std::optional<MachOExport> find_export(std::string_view name) const;
  void for_each_export(const std::function<void(std::string_view)>& visit) const;
  // Empty if there is no such section.
  std::string_view section(std::string_view name) const;

 private:
  struct SymbolTable {
    std::string_view entries;
    std::string_view strings;
  };

  void read_command(uint32_t command, const ByteReader& fields);
  void read_segment(const ByteReader& fields);
  void read_dependency(uint32_t command, const ByteReader& fields);
  std::string_view table_at(uint64_t offset, uint64_t size);
  // Offers the name, whether it is defined, and n_desc of each external symbol.
  void for_each_symbol(const std::function<void(std::string_view, bool, uint16_t)>& visit) const;

  ByteReader m_bytes;
  bool m_is_64_bit = true;
  bool m_has_dyld_tables = false;  // without them, as before OS X 10.6, the symbol table serves
  std::string_view m_binds, m_lazy_binds, m_chained_fixups, m_export_trie;
  SymbolTable m_symbols;
  std::vector<std::pair<std::string_view, std::string_view>> m_sections;
};

// A thin file with its one image, or a fat file with one for each CPU.
class MachOFile {
 public:
  explicit MachOFile(std::string_view bytes);

  // That of a thin file's image, or of a fat file's table.
  BinaryDefect defect = BinaryDefect::none;
  uint64_t mapped_size = 0;
  std::vector<MachOImage> images;

  // The image that a process of this CPU takes; null if there is none. "aarch64" means "arm64".
  const MachOImage* image_for(std::string_view architecture) const;
  Strings architectures() const;
};

// By the first bytes. Java's class files begin like fat files, and are told apart.
bool is_macho(std::string_view bytes);

}  // namespace stackmend
