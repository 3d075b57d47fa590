#pragma once

#include <functional>

#include "base/bytes.h"
#include "base/text.h"
#include "base/version.h"
#include "formats/binary_format.h"

namespace stackmend {

// One DLL of the import table, or of the delay-load table.
struct PeDependency {
  std::string_view name;
  bool is_delayed = false;
  uint32_t symbols_address = 0;
};

// A function or variable, asked for by name or, where that is empty, by number.
struct PeSymbol {
  std::string_view name;
  uint32_t ordinal = 0;  // with a name: the linker's hint at its place among the exports

  // "cublasCreate_v2", "ordinal 12"
  std::string label() const;
};

struct PeExport {
  bool exists = false;
  std::string_view forwarder;  // "other.function" or "other.#12", if another DLL supplies it
};

// An .exe, .dll or .pyd as Windows' loader sees it, by Microsoft's "PE Format": the section table, and the
// data directories for exports, imports and delay loads. It refers to the bytes and must not outlive them.
class PeFile {
 public:
  explicit PeFile(std::string_view bytes);

  BinaryDefect defect = BinaryDefect::none;
  uint64_t mapped_size = 0;  // the least size that the file must have
  uint16_t machine = 0;
  bool is_dll = false;
  bool is_managed = false;  // a .NET assembly, whose header says x86 whatever it runs on
  std::pair<int, int> linker_version;
  std::string_view own_name;
  std::vector<PeDependency> dependencies;

  // As Linux spells it.
  std::string architecture() const;
  std::vector<PeSymbol> symbols_of(const PeDependency& dependency) const;
  PeExport find_export(const PeSymbol& wanted) const;
  // Those without a name too.
  void for_each_export(const std::function<void(const PeSymbol&, const PeExport&)>& visit) const;
  // Empty if there is none. Names are cut to eight characters.
  std::string_view section(std::string_view name) const;
  // Of the version resource, with four numbers.
  std::optional<Version> file_version() const;

 private:
  struct Section {
    std::string_view name;
    uint32_t address, offset, size;
  };
  struct Directory {
    uint32_t address = 0, size = 0;
  };

  bool read_headers();
  Directory directory(uint32_t index) const;
  // The bytes from an address to the end of its section.
  ByteReader at(uint64_t address) const;
  void read_dependencies(uint32_t directory_index);
  void read_exports();
  std::string_view export_name(uint32_t index) const { return at(m_names.u32(4ULL * index)).c_string(0); }
  PeExport export_at(uint64_t index) const;

  ByteReader m_bytes;
  ByteReader m_directories;
  std::vector<Section> m_sections;
  bool m_is_64_bit = true;
  Directory m_exports;
  uint32_t m_first_ordinal = 0;
  ByteReader m_functions, m_names, m_name_indexes;
};

}  // namespace stackmend
