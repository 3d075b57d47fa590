// The rows of a description:
//
//   PE           machine, marks, the linker's two version numbers, its own name, its file version
//   dll          name, "delayed"; the rows of `import` that follow it have a name, or else an ordinal
//   export       name, forwarder
//   ordinal      number, forwarder
//   ordinals     the highest one that anything asks for
//
// The stand-in has 64 bits and one section, whose addresses are offsets. formats/pe.cpp has the layouts.
#include <map>

#include "formats/pe.h"
#include "snapshot/stand_in/stand_in_parts.h"

namespace stackmend {
namespace {

constexpr std::string_view k_wine_mark = "Wine builtin DLL";
constexpr uint64_t k_highest_ordinal = 0xffff;

class PeWriter {
 public:
  explicit PeWriter(const Description& rows) : m_rows(rows), m_head(rows.front()) {}

  std::string write() {
    write_headers();
    const TextRow truncated = row_named(m_rows, "truncated");
    if (truncated.key().empty()) {
      write_exports();
      write_imports(/*is_delayed=*/false);
      write_imports(/*is_delayed=*/true);
      write_file_version();
    }
    const uint64_t end = truncated.key().empty() ? m_file.size() : unsigned_in(truncated, 1);
    m_file.put(k_sections + 12, 4, {1, end - 1, 1});
    return m_file.take();
  }

 private:
  static constexpr uint64_t k_header = 96;
  static constexpr uint64_t k_directories = k_header + 24 + 112;
  static constexpr uint64_t k_sections = k_directories + uint64_t{8} * 16;

  void set_directory(uint64_t index, uint64_t start) {
    m_file.put(k_directories + 8 * index, 4, {start, m_file.size() - start});
  }

  void write_headers() {
    m_file.bytes("MZ");
    m_file.zeros(58);
    m_file.numbers(4, {k_header});
    if (m_head.marks(2, "wine")) m_file.bytes(k_wine_mark);
    m_file.zeros(k_sections + 40 - m_file.size());
    // The section by which a file for ARM shows that x86_64 may load it too.
    m_file.bytes(".a64xrm");
    m_file.zeros(33);
    if (m_head.marks(2, "hybrid")) m_file.put(k_sections + 40 + 16, 4, {1, 1});
    m_file.put(k_header, 4, {row_named(m_rows, "malformed").key().empty() ? 0x4550U : 0U});
    m_file.put(k_header + 4, 2, {unsigned_in(m_head, 1), 2});
    m_file.put(k_header + 20, 2, {k_sections - k_header - 24, m_head.marks(2, "dll") ? 0x2000U : 0U, 0x20B});
    m_file.put(k_header + 26, 1, {unsigned_in(m_head, 3), unsigned_in(m_head, 4)});
    m_file.put(k_directories - 4, 4, {16});
    if (m_head.marks(2, "managed")) set_directory(14, 1);
  }

  // An ordinal is its function's index. After those, all plain names share one, and each forwarder has one.
  void write_exports() {
    const uint64_t shared = std::min(unsigned_in(row_named(m_rows, "ordinals"), 1), k_highest_ordinal) + 1;
    std::vector<uint64_t> functions(shared + 1);
    functions.back() = 1;
    std::map<std::string, uint64_t> indexes;
    const uint64_t start = m_file.zeros(40);
    for (const TextRow& row : m_rows) {
      if (row.key() != "export" && row.key() != "ordinal") continue;
      const uint64_t address = row.text(2).empty() ? 1 : m_file.c_string(row.text(2));
      if (row.key() == "ordinal") {
        if (unsigned_in(row, 1) < shared) functions[unsigned_in(row, 1)] = address;
        continue;
      }
      indexes[row.text(1)] = address == 1 ? shared : functions.size();
      if (address != 1) functions.push_back(address);
    }
    set_directory(0, start);
    m_file.put(start + 12, 4,
               {m_file.c_string(m_head.text(5)), 0, functions.size(), indexes.size(), m_file.size()});
    for (const uint64_t address : functions) m_file.numbers(4, {address});
    uint64_t names = m_file.zeros(4 * indexes.size());
    m_file.put(start + 32, 4, {names, m_file.size()});
    for (const auto& [name, index] : indexes) m_file.numbers(2, {index});
    for (const auto& [name, index] : indexes)
      m_file.put(std::exchange(names, names + 4), 4, {m_file.c_string(name)});
  }

  void write_imports(bool is_delayed) {
    std::vector<std::pair<uint64_t, uint64_t>> dlls;  // where each one's name and its symbols lie
    for (auto row = m_rows.begin(); row != m_rows.end(); ++row) {
      if (row->key() != "dll" || row->marks(2, "delayed") != is_delayed) continue;
      std::vector<uint64_t> symbols;
      for (auto each = row + 1; each != m_rows.end() && each->key() == "import"; ++each) {
        symbols.push_back(each->text(1).empty() ? uint64_t{1} << 63 | unsigned_in(*each, 2)
                                                : m_file.zeros(2));
        m_file.c_string(each->text(1));
      }
      const uint64_t name = m_file.c_string(row->text(1));
      dlls.emplace_back(name, m_file.size());
      // The loader passes over a DLL without a symbol, so one without a name stands for those it had.
      for (const uint64_t symbol : symbols.empty() ? std::vector<uint64_t>{2} : symbols)
        m_file.numbers(8, {symbol});
      m_file.zeros(8);
    }
    const uint64_t start = m_file.size();
    for (const auto& [name, symbols] : dlls) {
      is_delayed ? m_file.numbers(4, {1, name, 0, 0, symbols, 0, 0, 0})
                 : m_file.numbers(4, {symbols, 0, 0, name, symbols});
    }
    m_file.zeros(32);
    set_directory(is_delayed ? 13 : 1, start);
  }

  void write_file_version() {
    const std::optional<Version> version = Version::parse(m_head.text(6));
    if (!version) return;
    const auto part = [&](size_t i) { return static_cast<uint64_t>(version->part(i)); };
    const uint64_t start = m_file.size();
    // Directories for the type, the name and the language, with one entry each.
    for (const uint64_t next : {24U, 48U, 72U})
      m_file.numbers(4, {0, 0, 0, 1U << 16, /*a version*/ 16, next});
    m_file.numbers(4, {m_file.size() + 4});
    m_file.zeros(40);
    m_file.numbers(4, {0xFEEF04BD, 0});
    m_file.numbers(2, {part(1), part(0), part(3), part(2)});
    set_directory(2, start);
  }

  const Description& m_rows;
  const TextRow& m_head;
  ByteWriter m_file;
};

void request_by_ordinal(SymbolRequests& requests, long long ordinal) {
  if (static_cast<uint64_t>(ordinal) <= k_highest_ordinal)
    requests.ordinals.insert(static_cast<uint32_t>(ordinal));
}

}  // namespace

SymbolRequests pe_requests(std::string_view bytes) {
  const PeFile pe(bytes);
  SymbolRequests requests;
  for (const PeDependency& dependency : pe.dependencies) {
    for (const PeSymbol& symbol : pe.symbols_of(dependency))
      symbol.name.empty() ? request_by_ordinal(requests, symbol.ordinal)
                          : requests.names.push_back(symbol.name);
  }
  pe.for_each_export([&](const PeSymbol&, const PeExport& found) {
    const std::string_view name = found.forwarder.substr(found.forwarder.rfind('.') + 1);
    if (name.starts_with('#')) request_by_ordinal(requests, parse_number(name.substr(1)).value_or(0));
    if (!name.empty()) requests.names.push_back(name);
  });
  return requests;
}

std::string describe_pe(std::string_view bytes, const WantedSymbols& wanted) {
  const PeFile pe(bytes);
  std::string rows;
  if (pe.defect == BinaryDefect::too_short) return rows;
  const std::optional<Version> version = pe.file_version();
  add_row(rows,
          {"PE", pe.machine,
           marks_for({{pe.is_dll, "dll"},
                      {pe.is_managed, "managed"},
                      {!pe.section(".a64xrm").empty(), "hybrid"},
                      {contains(bytes.substr(0, 96), k_wine_mark), "wine"}}),
           pe.linker_version.first, pe.linker_version.second, pe.own_name, version ? version->text() : ""});
  describe_defect(rows, pe.defect, pe.mapped_size);
  if (pe.defect != BinaryDefect::none) return rows;
  for (const PeDependency& dependency : pe.dependencies) {
    add_row(rows, {"dll", dependency.name, dependency.is_delayed ? "delayed" : ""});
    for (const PeSymbol& symbol : pe.symbols_of(dependency))
      add_row(rows, {"import", symbol.name, symbol.name.empty() ? symbol.ordinal : 0});
  }
  pe.for_each_export([&](const PeSymbol& symbol, const PeExport& found) {
    if (found.exists && !symbol.name.empty() && wanted.names.contains(symbol.name))
      add_row(rows, {"export", symbol.name, found.forwarder});
  });
  if (!wanted.ordinals.empty()) add_row(rows, {"ordinals", *wanted.ordinals.rbegin()});
  for (const uint32_t ordinal : wanted.ordinals) {
    if (const PeExport found = pe.find_export({.ordinal = ordinal}); found.exists)
      add_row(rows, {"ordinal", ordinal, found.forwarder});
  }
  return rows;
}

std::string pe_stand_in(const Description& rows) { return PeWriter(rows).write(); }

}  // namespace stackmend
