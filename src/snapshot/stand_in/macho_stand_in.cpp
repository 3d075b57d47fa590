// The rows of a description are `Mach-O` with "fat", the file's defect, and then for each image:
//
//   image        CPU, marks, platform, minimum version, SDK
//   unreadable, truncated, malformed     its defect
//   id, dylib    install name, compatibility version, marks
//   rpath        one directory
//   signed       marks, team, the entitlements that loosen the hardened runtime
//   import       name, ordinal, marks
//   export       name, and for one that is passed on, the ordinal and its name there
//
// formats/macho has the layouts.
#include <array>
#include <map>

#include "formats/macho/code_signature.h"
#include "formats/macho/macho.h"
#include "snapshot/stand_in/stand_in_parts.h"

namespace stackmend {
namespace {

constexpr std::array<std::string_view, 2> k_loosening_entitlements = {
    "com.apple.security.cs.allow-dyld-environment-variables",
    "com.apple.security.cs.disable-library-validation"};

void describe_signature(std::string& rows, const CodeSignature& signature) {
  if (!signature.is_present) return;
  Strings entitlements;
  for (const std::string_view key : k_loosening_entitlements) {
    if (signature.is_entitled_to(key)) entitlements.emplace_back(key);
  }
  add_row(rows, {"signed", marks_for({{signature.has_hardened_runtime, "hardened"}}), signature.team,
                 join(entitlements, " ")});
}

void describe_image(std::string& rows, const MachOImage& image, const WantedSymbols& wanted) {
  using Type = MachOImage::Type;
  add_row(rows, {"image", image.architecture,
                 marks_for({{image.type == Type::executable, "executable"},
                            {image.type == Type::dylib, "dylib"},
                            {image.type == Type::bundle, "bundle"},
                            {image.is_two_level, "two_level"}}),
                 image.platform, image.minimum_os, image.sdk});
  if (image.defect == BinaryDefect::too_short || image.defect == BinaryDefect::other_format)
    return add_row(rows, {"unreadable"});
  describe_defect(rows, image.defect, image.mapped_size);
  if (image.defect != BinaryDefect::none) return;
  if (!image.install_name.empty()) add_row(rows, {"id", image.install_name, image.compatibility_version});
  for (const MachODependency& each : image.dependencies) {
    add_row(rows, {"dylib", each.name, each.compatibility_version,
                   marks_for({{each.is_weak, "weak"}, {each.is_reexported, "reexported"}})});
  }
  for (const std::string_view directory : image.rpaths) add_row(rows, {"rpath", directory});
  describe_signature(rows, parse_code_signature(image.signature));
  for (const MachOImport& each : image.imports())
    add_row(rows,
            {"import", each.name, each.ordinal, marks_for({{each.is_weak, "weak"}, {each.is_lazy, "lazy"}})});
  image.for_each_export([&](std::string_view name) {
    if (!wanted.names.contains(without_underscore(name))) return;
    if (const std::optional<MachOExport> found = image.find_export(name))
      add_row(rows, {"export", name, found->from_ordinal, found->from_name});
  });
}

// The type and the subtype.
std::pair<uint64_t, uint64_t> cpu_numbers(const std::string& name) {
  const std::map<std::string_view, std::pair<uint64_t, uint64_t>> known = {
      {"i386", {7, 0}},          {"arm", {12, 0}},           {"ppc", {18, 0}},
      {"ppc64", {0x1000012, 0}}, {"x86_64", {0x1000007, 3}}, {"x86_64h", {0x1000007, 8}},
      {"arm64", {0x100000c, 0}}, {"arm64e", {0x100000c, 2}}};
  const auto found = known.find(name);
  if (found != known.end()) return found->second;
  return {static_cast<uint64_t>(parse_number(after(name, "CPU type ")).value_or(0)), 0};
}

uint64_t platform_number(std::string_view name) {
  const std::array<std::string_view, 7> names = {
      "macOS", "iOS", "tvOS", "watchOS", "bridgeOS", "Mac Catalyst", "the iOS simulator"};
  return static_cast<uint64_t>(std::ranges::find(names, name) - names.begin()) + 1;
}

// Always five bytes, so that it can be filled in later.
void put_uleb(ByteWriter& table, uint64_t at, uint64_t value) {
  table.put(at, 1,
            {value | 0x80, value >> 7 | 0x80, value >> 14 | 0x80, value >> 21 | 0x80, value >> 28 & 0x7f});
}

std::string bind_opcodes(const Description& rows, bool is_lazy) {
  ByteWriter table;
  for (const TextRow& row : rows) {
    if (row.key() != "import" || row.marks(3, "lazy") != is_lazy) continue;
    const uint64_t ordinal = unsigned_in(row, 2);
    table.numbers(1, {row.number(2) > 0 ? 0x20 : 0x30 | (ordinal & 0xf)});
    if (row.number(2) > 0) put_uleb(table, table.zeros(5), ordinal);
    table.numbers(1, {row.marks(3, "weak") ? 0x41U : 0x40U});
    table.c_string(row.text(1));
    table.numbers(1, {0x90});
  }
  return table.take();
}

void write_export_record(ByteWriter& trie, const TextRow& row) {
  const uint64_t size = trie.zeros(5);
  trie.numbers(1, {row.number(2) != 0 ? /*passed on*/ 8U : 0U});
  put_uleb(trie, trie.zeros(5), unsigned_in(row, 2));
  trie.c_string(row.text(3));
  put_uleb(trie, size, trie.size() - size - 5);
}

std::string export_trie(const Description& rows) {
  std::map<std::string, const TextRow*> exports;
  for (const TextRow& row : rows) {
    if (row.key() == "export") exports.emplace(row.text(1), &row);
  }
  // The names that share their first `depth` characters, and the place that points to their node.
  struct Node {
    decltype(exports)::iterator first, last;
    size_t depth;
    uint64_t pointer;
  };
  ByteWriter trie;
  for (std::vector<Node> waiting = {{exports.begin(), exports.end(), 0, 0}}; !waiting.empty();) {
    auto [first, last, depth, pointer] = waiting.back();
    waiting.pop_back();
    if (depth > 0) put_uleb(trie, pointer, trie.size());
    if (first != last && first->first.size() == depth) {
      write_export_record(trie, *first++->second);
    } else {
      trie.zeros(1);
    }
    const uint64_t edge_count = trie.zeros(1);
    for (uint64_t edges = 1; first != last; ++edges) {
      const std::string& name = first->first;
      auto end = first;
      while (end != last && end->first[depth] == name[depth]) ++end;
      const auto shared =
          static_cast<size_t>(std::ranges::mismatch(name, std::prev(end)->first).in1 - name.begin());
      trie.c_string(std::string_view(name).substr(depth, shared - depth));
      waiting.push_back({first, end, shared, trie.zeros(5)});
      trie.put(edge_count, 1, {edges});
      first = end;
    }
  }
  return trie.take();
}

std::string signature_blobs(const TextRow& row) {
  ByteWriter table(/*big_endian=*/true);
  table.numbers(4, {0xfade0cc0, 0, 2, 0, 0, 0, 0});
  const uint64_t flags = row.marks(1, "hardened") ? 0x10000U : 0U;
  const uint64_t directory = table.numbers(4, {0xfade0c02, 0, 0x20200, flags, 0, 0, 0, 0, 0, 0, 0, 0, 52});
  table.c_string(row.text(2));
  const uint64_t entitlements = table.numbers(4, {0xfade7171, 0});
  const std::string keys = row.text(3);
  for (const std::string_view key : split_words(keys))
    table.bytes("<key>" + std::string(key) + "</key><true/>");
  table.put(16, 4, {directory, 0, entitlements});
  table.put(directory + 4, 4, {entitlements - directory});
  table.put(entitlements + 4, 4, {table.size() - entitlements});
  return table.take();
}

class MachOWriter {
 public:
  explicit MachOWriter(const Description& rows) : m_rows(rows) {}

  std::string write() {
    const TextRow& image = m_rows.front();
    if (!row_named(m_rows, "unreadable").key().empty()) return "";
    const auto [cpu, subtype] = cpu_numbers(image.text(1));
    const uint64_t type = image.marks(2, "executable") ? 2
                          : image.marks(2, "dylib")    ? 6
                          : image.marks(2, "bundle")   ? 8
                                                       : 1;
    m_file.numbers(4, {0xfeedfacf, cpu, subtype, type, 0, 0, image.marks(2, "two_level") ? 0x80U : 0U, 0});
    add_command(/*LC_BUILD_VERSION*/ 0x32,
                {platform_number(image.text(3)), unsigned_in(image, 4), unsigned_in(image, 5), 0});
    for (const TextRow& row : m_rows) add_command_for(row);
    if (m_is_sound) return with_tables();
    close_commands();
    return m_file.take();
  }

 private:
  // Returns where its fields begin.
  uint64_t add_command(uint64_t command, std::initializer_list<uint64_t> fields, std::string_view text = "") {
    const uint64_t start = m_file.numbers(4, {command, 0});
    m_file.numbers(4, fields);
    m_file.c_string(text);
    m_file.put(start + 4, 4, {m_file.size() - start});
    ++m_commands;
    return start + 8;
  }

  void add_command_for(const TextRow& row) {
    if (row.key() == "id") add_command(/*LC_ID_DYLIB*/ 0xd, {24, 0, 0, unsigned_in(row, 2)}, row.text(1));
    if (row.key() == "rpath") add_command(/*LC_RPATH*/ 0x1c, {12}, row.text(1));
    if (row.key() == "dylib") {
      const uint64_t flags = (row.marks(3, "weak") ? 1U : 0U) | (row.marks(3, "reexported") ? 2U : 0U);
      add_command(/*LC_LOAD_DYLIB*/ 0xc, {28, 0x1a741800, 0, unsigned_in(row, 2), flags}, row.text(1));
    }
    if (row.key() == "truncated") {
      const uint64_t size = unsigned_in(row, 1);
      add_command(/*LC_SEGMENT_64*/ 0x19, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, size, size >> 32});
    }
    // A command of no size.
    if (row.key() == "malformed") m_file.put(add_command(0, {}) - 4, 4, {0});
    m_is_sound &= row.key() != "truncated" && row.key() != "malformed";
  }

  void close_commands() { m_file.put(16, 4, {m_commands, m_file.size() - 32}); }

  std::string with_tables() {
    const uint64_t tables = add_command(/*LC_DYLD_INFO*/ 0x22, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    const uint64_t signature = add_command(/*LC_CODE_SIGNATURE*/ 0x1d, {0, 0});
    close_commands();
    const auto add_table = [&](uint64_t field, const std::string& table) {
      m_file.put(field, 4, {m_file.bytes(table), table.size()});
    };
    add_table(tables + 8, bind_opcodes(m_rows, /*is_lazy=*/false));
    add_table(tables + 24, bind_opcodes(m_rows, /*is_lazy=*/true));
    add_table(tables + 32, export_trie(m_rows));
    if (const TextRow row = row_named(m_rows, "signed"); !row.key().empty())
      add_table(signature, signature_blobs(row));
    return m_file.take();
  }

  const Description& m_rows;
  ByteWriter m_file;
  uint64_t m_commands = 0;
  bool m_is_sound = true;
};

}  // namespace

SymbolRequests macho_requests(std::string_view bytes) {
  SymbolRequests requests;
  const MachOFile file(bytes);
  for (const MachOImage& image : file.images) {
    for (const MachOImport& import : image.imports())
      requests.names.push_back(without_underscore(import.name));
    image.for_each_export([&](std::string_view name) {
      const std::string_view passed_on = image.find_export(name).value_or(MachOExport()).from_name;
      if (!passed_on.empty()) requests.names.push_back(without_underscore(passed_on));
    });
  }
  return requests;
}

std::string describe_macho(std::string_view bytes, const WantedSymbols& wanted) {
  const MachOFile file(bytes);
  std::string rows;
  if (file.defect == BinaryDefect::too_short || file.defect == BinaryDefect::other_format) return rows;
  const bool is_fat = bytes.starts_with("\xCA\xFE");
  add_row(rows, {"Mach-O", is_fat ? "fat" : ""});
  if (is_fat) describe_defect(rows, file.defect, file.mapped_size);
  for (const MachOImage& image : file.images) describe_image(rows, image, wanted);
  return rows;
}

std::string macho_stand_in(const Description& rows) {
  std::vector<Description> parts(1);
  for (const TextRow& row : rows) {
    if (row.key() == "image") parts.emplace_back();
    parts.back().push_back(row);
  }
  if (!rows.front().marks(1, "fat")) return parts.size() > 1 ? MachOWriter(parts[1]).write() : "";
  const TextRow truncated = row_named(parts.front(), "truncated");
  ByteWriter file(/*big_endian=*/true);
  // A table that is itself cut short names no image, and one with a slice of no size beyond the end does.
  file.numbers(4, {0xcafebabf, std::max<size_t>(parts.size() - 1, truncated.key().empty() ? 0 : 1)});
  file.zeros(32 * (parts.size() - 1));
  for (size_t i = 1; i < parts.size(); ++i) {
    const uint64_t entry = 8 + 32 * (i - 1);
    const auto [cpu, subtype] = cpu_numbers(parts[i].front().text(1));
    const std::string image = truncated.key().empty() ? MachOWriter(parts[i]).write() : "";
    file.put(entry, 4, {cpu, subtype});
    file.put(entry + 8, 8,
             {truncated.key().empty() ? file.bytes(image) : unsigned_in(truncated, 1), image.size()});
  }
  return file.take();
}

}  // namespace stackmend
