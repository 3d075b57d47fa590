#pragma once

#include <functional>
#include <span>

#include "base/bytes.h"
#include "base/text.h"
#include "formats/binary_format.h"

namespace stackmend {

// What must agree between a program and its libraries.
struct ElfPlatform {
  bool is_64_bit = true;
  bool big_endian = false;
  uint16_t machine = 0;

  bool operator==(const ElfPlatform&) const = default;
  // As `uname -m` spells it.
  std::string architecture() const;
};

struct ElfVersionNeed {
  std::string_view library;
  std::string_view version;
  bool weak = false;
};

// A symbol that a file expects from another.
struct ElfImport {
  std::string_view name;
  std::string_view version;
  std::string_view version_library;
  uint32_t hash = 0;
  uint32_t index = 0;

  static ElfImport named(std::string_view name);
};

// When the loader resolves an import.
enum class ElfBinding : uint8_t { never, on_call, on_load };

// Names by their GNU hashes, less the lowest bit, which a file's table has no room for.
class ElfNameSieve {
 public:
  void add(std::string_view name) { m_bits[place_of(ElfImport::named(name).hash)] = true; }
  bool may_hold(uint32_t hash) const { return m_bits[place_of(hash)]; }

 private:
  static constexpr size_t k_size = 1 << 21;
  static size_t place_of(uint32_t hash) { return (hash >> 1) % k_size; }

  std::vector<bool> m_bits = std::vector<bool>(k_size);
};

// An ELF file as the dynamic loader sees it: through the program headers and the dynamic segment, as
// the System V ABI lays them out. It refers to the bytes and must not outlive them.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  BinaryDefect defect = BinaryDefect::none;
  ElfPlatform platform;
  uint64_t mapped_size = 0;  // the least size that the file must have
  bool is_shared_object = false;
  bool is_executable = false;  // position-independent ones included
  bool is_dynamic = false;
  bool binds_now = false;
  bool skips_default_directories = false;
  bool wants_executable_stack = false;
  std::string_view interpreter;
  std::string_view soname;
  std::optional<std::string_view> rpath;
  std::optional<std::string_view> runpath;
  std::vector<std::string_view> needed;
  std::vector<ElfVersionNeed> version_needs;
  std::vector<std::string_view> defined_versions;

  // Weak references are left out: they never fail.
  std::vector<ElfImport> imports() const;
  std::optional<ElfImport> find_import(std::string_view name) const;
  // By glibc's rules for versions. An import without a version takes the default one.
  bool defines(const ElfImport& wanted) const;
  // Brings into the CPU's cache what `defines` will read for these. One lookup is a chain of five misses;
  // here those of many lookups overlap. Returns one bit for each, which is clear if it is surely not defined.
  static constexpr size_t k_most_prefetched = 32;
  uint32_t prefetch_lookups(std::span<const ElfImport* const> wanted) const;
  // With a sieve, it may pass over names that are not in it, and then never reads them.
  void for_each_export(const std::function<void(std::string_view)>& visit,
                       const ElfNameSieve* sieve = nullptr) const;
  // For each symbol's index. This reads every relocation, so it is for symbols that were not found.
  std::vector<ElfBinding> bindings() const;
  // Empty if there is no such section; stripping may remove the section headers.
  std::string_view section(std::string_view name) const;

 private:
  struct Segment {
    uint64_t address, offset, size;
  };
  struct Symbol {
    uint32_t name;
    uint8_t binding;
    bool defined;
  };
  // The parts of DT_GNU_HASH, with file offsets.
  struct GnuHash {
    uint32_t bucket_count = 0, first_symbol = 0, bloom_words = 0, bloom_shift = 0;
    uint64_t bloom = 0, buckets = 0, chains = 0;

    uint64_t bucket_of(uint32_t hash) const { return buckets + 4ULL * (hash % bucket_count); }
    uint64_t hash_of(uint64_t symbol) const { return chains + 4 * (symbol - first_symbol); }
  };
  struct Relocations {
    uint64_t offset = 0, size = 0, entry_size = 0;
  };
  using Tags = std::vector<std::pair<uint64_t, uint64_t>>;

  uint64_t word(uint64_t offset) const {
    return platform.is_64_bit ? m_bytes.u64(offset) : m_bytes.u32(offset);
  }
  uint64_t word_size() const { return platform.is_64_bit ? 8 : 4; }
  uint64_t file_offset(uint64_t address) const;
  std::string_view string_at(uint64_t index) const { return m_strings.c_string(index); }
  bool is_string_at(uint64_t index, std::string_view text) const {
    const std::string_view there = m_strings.slice(index, text.size() + 1);
    return there.starts_with(text) && (there.size() == text.size() || there.back() == '\0');
  }

  std::optional<Segment> read_segments();
  void read_dynamic(const Segment& dynamic);
  void read_version_needs(uint64_t offset, uint64_t count);
  void read_version_definitions(uint64_t offset, uint64_t count);
  void name_version(uint16_t index, std::string_view version, std::string_view library);

  void read_gnu_hash(uint64_t offset);
  uint32_t symbol_count() const;
  uint64_t symbol_offset(uint32_t index) const {
    return m_symbols + uint64_t{index} * (platform.is_64_bit ? 24 : 16);
  }
  Symbol symbol(uint32_t index) const;
  uint16_t version_entry(uint32_t index) const {
    return m_versions != 0 ? m_bytes.u16(m_versions + 2ULL * index) : 1;
  }
  // Of a library's symbols before the first hashed one; 0 where that does not bound the imports.
  uint32_t unhashed_count() const;
  template <typename Visit>
  void for_each_imported_index(const Visit& visit) const;
  ElfImport import_at(uint32_t index) const;
  bool matches(uint32_t index, const ElfImport& wanted) const;
  bool passes_bloom_filter(uint32_t hash) const;
  // The first symbol from this one on in its chain that has the hash; 0 if none has.
  uint32_t next_with_hash(uint32_t index, uint32_t hash) const;
  bool find_by_gnu_hash(const ElfImport& wanted) const;
  bool find_by_sysv_hash(const ElfImport& wanted) const;
  void for_each_relocation(const Relocations& table,
                           const std::function<void(uint32_t, uint32_t)>& visit) const;

  ByteReader m_bytes;
  ByteReader m_strings;
  std::vector<Segment> m_segments;
  // File offsets of the dynamic tables; 0 where one is absent.
  uint64_t m_symbols = 0, m_sysv_hash = 0, m_versions = 0;
  std::optional<GnuHash> m_gnu_hash;
  Relocations m_data_relocations, m_call_relocations;
  // The version's name and library for each index of the version table.
  std::vector<std::pair<std::string_view, std::string_view>> m_version_names;
};

}  // namespace stackmend
