// The rows of a description:
//
//   ELF          machine, marks
//   interpreter, soname, rpath, runpath, needed, version       one name each
//   needs        version, library, "weak"
//   call, data, unused      an import, by what binds it: name, version, library
//   export       name, version, "hidden"
//
// The stand-in is one segment at address 0, so addresses are offsets. formats/elf.cpp has the layouts.
#include <bit>
#include <map>

#include "formats/elf.h"
#include "snapshot/stand_in/stand_in_parts.h"

namespace stackmend {
namespace {

void describe_elf_export(std::string& rows, const ElfFile& elf, std::string_view name) {
  ElfImport request = ElfImport::named(name);
  const bool is_default = elf.defines(request);
  const auto answers = [&](std::string_view version) {
    request.version = version;
    return elf.defines(request);
  };
  // A symbol without a version answers to any.
  if (is_default && answers("any version")) return add_row(rows, {"export", name});
  const auto describe = [&](std::string_view version) {
    if (answers(version)) add_row(rows, {"export", name, version, is_default ? "" : "hidden"});
  };
  for (const std::string_view version : elf.defined_versions) describe(version);
  // A program holds its own copies of libraries' variables, under their versions.
  for (size_t i = 0; elf.is_executable && i < elf.version_needs.size(); ++i)
    describe(elf.version_needs[i].version);
}

class ElfWriter {
 public:
  explicit ElfWriter(const Description& rows)
      : m_rows(rows), m_word(has_mark("32_bit") ? 4 : 8), m_file(has_mark("big_endian")) {}

  std::string write() {
    write_header();
    const TextRow truncated = row_named(m_rows, "truncated");
    if (!truncated.key().empty()) {
      set_segment(0, k_load, 0, unsigned_in(truncated, 1));
      return m_file.take();
    }
    if (const TextRow named = row_named(m_rows, "interpreter"); !named.key().empty())
      set_segment(1, k_interpreter, m_file.c_string(named.text(1)), 0);
    set_segment(2, k_stack, 0, 0, has_mark("executable_stack"));
    if (has_mark("dynamic")) write_dynamic();
    set_segment(0, k_load, 0, m_file.size());
    return m_file.take();
  }

 private:
  enum : uint64_t { k_load = 1, k_dynamic = 2, k_interpreter = 3, k_stack = 0x6474e551 };

  struct Export {
    uint32_t hash;
    const TextRow* row;
  };

  bool has_mark(std::string_view mark) const { return m_rows.front().marks(2, mark); }
  bool is_wide() const { return m_word == 8; }
  uint64_t segment_size() const { return is_wide() ? 56 : 32; }
  void add_tag(uint64_t tag, uint64_t value) { m_tags.emplace_back(tag, value); }

  void write_header() {
    const uint64_t segments = row_named(m_rows, "truncated").key().empty() ? 4 : 1;
    const bool is_malformed = !row_named(m_rows, "malformed").key().empty();
    m_file.bytes("\177ELF");
    m_file.numbers(1, {is_wide() ? 2U : 1U, has_mark("big_endian") ? 2U : 1U});
    m_file.zeros(58 + segments * segment_size());
    m_file.put(16, 2, {has_mark("shared") ? 3U : 2U, unsigned_in(m_rows.front(), 1)});
    m_file.put(is_wide() ? 32 : 28, m_word, {64});
    m_file.put(is_wide() ? 54 : 42, 2, {is_malformed ? 0 : segment_size(), segments});
  }

  void set_segment(uint64_t index, uint64_t type, uint64_t offset, uint64_t size, bool is_executable = true) {
    const uint64_t at = 64 + index * segment_size();
    m_file.put(at, 4, {type});
    m_file.put(at + m_word, m_word, {offset, offset, offset, size});
    m_file.put(at + (is_wide() ? 4 : 24), 4, {/*readable and writable*/ 6U | (is_executable ? 1U : 0U)});
  }

  void write_dynamic() {
    const std::map<std::string_view, uint64_t> named_tags = {
        {"needed", 1}, {"soname", 14}, {"rpath", 15}, {"runpath", 29}};
    m_strings.zeros(1);
    for (const TextRow& row : m_rows) {
      if (const auto tag = named_tags.find(row.key()); tag != named_tags.end())
        add_tag(tag->second, m_strings.c_string(row.text(1)));
    }
    add_tag(/*DT_FLAGS_1*/ 0x6ffffffb, (has_mark("binds_now") ? 1U : 0U) |
                                           (has_mark("no_default_folders") ? 0x800U : 0U) |
                                           (has_mark("executable") ? 0x8000000U : 0U));
    write_versions();
    write_symbols();
    add_tag(/*DT_STRSZ*/ 10, m_strings.size());
    add_tag(/*DT_STRTAB*/ 5, m_file.bytes(m_strings.take()));
    set_segment(3, k_dynamic, m_file.size(), 0);
    for (const auto& [tag, value] : m_tags) m_file.numbers(m_word, {tag, value});
    m_file.zeros(2 * m_word);
  }

  void write_versions() {
    // Index 2 would answer requests without a version even where it is hidden.
    uint64_t index = 3;
    for (const bool is_need : {false, true}) {
      const uint64_t start = m_file.size();
      const uint64_t first = index;
      for (const TextRow& row : m_rows) {
        if (row.key() != (is_need ? "needs" : "version")) continue;
        const uint64_t name = m_strings.c_string(row.text(1));
        m_versions.emplace(std::pair(row.text(1), row.text(2)), index);
        m_versions.emplace(std::pair(row.text(1), ""), index);
        if (is_need) {
          m_file.numbers(4, {0, m_strings.c_string(row.text(2)), 16, 32, 0});
          m_file.numbers(2, {row.marks(3, "weak") ? 2U : 0U, index++});
          m_file.numbers(4, {name, 0});
        } else {
          m_file.numbers(2, {1, 0, index++, 1});
          m_file.numbers(4, {0, 20, 28, name, 0});
        }
      }
      add_tag(is_need ? /*DT_VERNEED*/ 0x6ffffffe : /*DT_VERDEF*/ 0x6ffffffc, start);
      add_tag(is_need ? /*DT_VERNEEDNUM*/ 0x6fffffff : /*DT_VERDEFNUM*/ 0x6ffffffd, index - first);
    }
  }

  uint64_t version_index(const TextRow& row, bool is_export) const {
    const auto found = m_versions.find({row.text(2), is_export ? "" : row.text(3)});
    return found == m_versions.end() ? 1
                                     : found->second | (is_export && row.marks(3, "hidden") ? 0x8000U : 0U);
  }

  void write_symbols() {
    // The table starts with a null symbol, and its hash table counts the symbols only if it has an export.
    const TextRow nameless("");
    std::vector<const TextRow*> symbols = {&nameless};
    std::vector<Export> exports = {{0, &nameless}};
    for (const TextRow& row : m_rows) {
      if (is_one_of(row.key(), {"call", "data", "unused"})) symbols.push_back(&row);
      if (row.key() == "export") exports.push_back({ElfImport::named(row.text(1)).hash, &row});
    }
    write_relocations(symbols);
    const size_t first_export = symbols.size();
    write_hash_table(exports, first_export);
    for (const Export& each : exports) symbols.push_back(each.row);
    add_tag(/*DT_VERSYM*/ 0x6ffffff0, m_file.size());
    for (size_t i = 0; i < symbols.size(); ++i)
      m_file.numbers(2, {version_index(*symbols[i], i >= first_export)});
    add_tag(/*DT_SYMTAB*/ 6, m_file.size());
    for (size_t i = 0; i < symbols.size(); ++i) {
      const uint64_t at = m_file.zeros(is_wide() ? 24 : 16);
      if (symbols[i] == &nameless) continue;
      const uint64_t info = at + (is_wide() ? 4 : 12);
      m_file.put(at, 4, {m_strings.c_string(symbols[i]->text(1))});
      m_file.put(info, 1, {/*STB_GLOBAL*/ 0x10});
      m_file.put(info + 2, 2, {i >= first_export ? 1U : 0U});
    }
  }

  void write_relocations(const std::vector<const TextRow*>& imports) {
    for (const bool is_call : {false, true}) {
      const uint64_t start = m_file.size();
      for (uint64_t i = 0; i < imports.size(); ++i) {
        if (imports[i]->key() == (is_call ? "call" : "data"))
          m_file.numbers(m_word, {0, i << (is_wide() ? 32 : 8) | 1, 0});
      }
      add_tag(is_call ? /*DT_JMPREL*/ 23 : /*DT_RELA*/ 7, start);
      add_tag(is_call ? /*DT_PLTRELSZ*/ 2 : /*DT_RELASZ*/ 8, m_file.size() - start);
    }
    add_tag(/*DT_PLTREL*/ 20, /*DT_RELA*/ 7);
  }

  // Sorts the exports by bucket. The Bloom filter lets every name through.
  void write_hash_table(std::vector<Export>& exports, uint64_t first_export) {
    const uint64_t count = std::bit_ceil(2 * exports.size());
    const auto bucket_of = [&](const Export& each) { return each.hash % count; };
    std::ranges::stable_sort(exports, {}, bucket_of);
    add_tag(/*DT_GNU_HASH*/ 0x6ffffef5, m_file.numbers(4, {count, first_export, 1, 0}));
    m_file.numbers(m_word, {~uint64_t{0}});
    const uint64_t buckets = m_file.zeros(4 * count);
    for (size_t i = 0; i < exports.size(); ++i) {
      const uint64_t bucket = bucket_of(exports[i]);
      if (i == 0 || bucket_of(exports[i - 1]) != bucket)
        m_file.put(buckets + 4 * bucket, 4, {first_export + i});
      const bool is_last = i + 1 == exports.size() || bucket_of(exports[i + 1]) != bucket;
      m_file.numbers(4, {(exports[i].hash & ~1U) | (is_last ? 1U : 0U)});
    }
  }

  const Description& m_rows;
  const size_t m_word;
  ByteWriter m_file;
  ByteWriter m_strings;
  std::vector<std::pair<uint64_t, uint64_t>> m_tags;
  std::map<std::pair<std::string, std::string>, uint64_t> m_versions;  // by version and library
};

}  // namespace

SymbolRequests elf_requests(std::string_view bytes) {
  const ElfFile elf(bytes);
  SymbolRequests requests;
  if (elf.defect != BinaryDefect::none) return requests;
  for (const ElfImport& import : elf.imports()) requests.names.push_back(import.name);
  return requests;
}

std::string describe_elf(std::string_view bytes, const WantedSymbols& wanted) {
  const ElfFile elf(bytes);
  std::string rows;
  if (elf.defect == BinaryDefect::too_short) return rows;
  add_row(rows, {"ELF", elf.platform.machine,
                 marks_for({{!elf.platform.is_64_bit, "32_bit"},
                            {elf.platform.big_endian, "big_endian"},
                            {elf.is_shared_object, "shared"},
                            {elf.is_executable, "executable"},
                            {elf.is_dynamic, "dynamic"},
                            {elf.binds_now, "binds_now"},
                            {elf.skips_default_directories, "no_default_folders"},
                            {elf.wants_executable_stack, "executable_stack"}})});
  describe_defect(rows, elf.defect, elf.mapped_size);
  if (elf.defect != BinaryDefect::none) return rows;
  if (!elf.interpreter.empty()) add_row(rows, {"interpreter", elf.interpreter});
  if (!elf.soname.empty()) add_row(rows, {"soname", elf.soname});
  if (elf.rpath) add_row(rows, {"rpath", *elf.rpath});
  if (elf.runpath) add_row(rows, {"runpath", *elf.runpath});
  for (const std::string_view name : elf.needed) add_row(rows, {"needed", name});
  for (const std::string_view name : elf.defined_versions) add_row(rows, {"version", name});
  for (const ElfVersionNeed& need : elf.version_needs)
    add_row(rows, {"needs", need.version, need.library, need.weak ? "weak" : ""});
  const std::vector<ElfBinding> bindings = elf.bindings();
  for (const ElfImport& import : elf.imports()) {
    const ElfBinding binding = import.index < bindings.size() ? bindings[import.index] : ElfBinding::never;
    add_row(rows, {binding == ElfBinding::on_call   ? "call"
                   : binding == ElfBinding::on_load ? "data"
                                                    : "unused",
                   import.name, import.version, import.version_library});
  }
  const auto describe_if_wanted = [&](std::string_view name) {
    if (wanted.names.contains(name)) describe_elf_export(rows, elf, name);
  };
  elf.for_each_export(describe_if_wanted, &wanted.sieve);
  return rows;
}

std::string elf_stand_in(const Description& rows) { return ElfWriter(rows).write(); }

}  // namespace stackmend
