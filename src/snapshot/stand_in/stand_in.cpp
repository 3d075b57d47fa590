// A description's first row is named for the format. That of any other file is: other, a sign of what it is,
// and its size up to that of a header.
#include "snapshot/stand_in/stand_in.h"

#include "formats/ld_cache.h"
#include "snapshot/stand_in/stand_in_parts.h"

namespace stackmend {
namespace {

constexpr size_t k_header_bytes = 64;

std::string sign_of(std::string_view bytes) {
  if (const std::optional<Os> os = os_of_binary(bytes)) return std::string(format_name(*os));
  const std::string_view start = bytes.substr(0, 1024);
  if (bytes.starts_with("#!")) {
    // An installer names an interpreter with a long path on the second line.
    const std::string_view second = before(after(bytes.substr(0, 4096), "\n"), "\n");
    return std::string(before(start, "\n")) + "\n" +
           std::string(second.starts_with("'''exec' ") ? second : "");
  }
  if (bytes.starts_with("version https://git-lfs")) return "version https://git-lfs";
  if (contains(start, "GROUP") || contains(start, "INPUT")) return "INPUT";
  return trim(start.substr(0, k_header_bytes)).starts_with('<') ? "<" : "";
}

std::string other_stand_in(const TextRow& row) {
  std::string bytes = row.text(1);
  if (bytes == format_name(Os::linux)) bytes = "\177ELF";
  if (bytes == format_name(Os::macos)) bytes = "\xCA\xFE\xBA\xBE";
  if (bytes == format_name(Os::windows)) bytes = "MZ";
  const size_t size = std::max<size_t>(bytes.size(), std::min<uint64_t>(unsigned_in(row, 2), k_header_bytes));
  bytes.resize(size, '\n');
  return bytes;
}

}  // namespace

void WantedSymbols::add(const SymbolRequests& requests) {
  for (const std::string_view name : requests.names) {
    if (names.insert(name).second) sieve.add(name);
  }
  ordinals.insert(requests.ordinals.begin(), requests.ordinals.end());
}

TextRow row_named(const Description& rows, std::string_view key) {
  const auto found = std::ranges::find_if(rows, [&](const TextRow& row) { return row.key() == key; });
  return found == rows.end() ? TextRow("") : *found;
}

void describe_defect(std::string& rows, BinaryDefect defect, uint64_t mapped_size) {
  if (defect == BinaryDefect::truncated) add_row(rows, {"truncated", mapped_size});
  if (defect != BinaryDefect::truncated && defect != BinaryDefect::none) add_row(rows, {"malformed"});
}

SymbolRequests symbol_requests_of(std::string_view bytes) {
  const std::optional<Os> os = os_of_binary(bytes);
  if (!os) return {};
  return os == Os::linux ? elf_requests(bytes) : os == Os::macos ? macho_requests(bytes) : pe_requests(bytes);
}

std::string describe_binary(std::string_view bytes, const WantedSymbols& wanted) {
  const std::optional<Os> os = os_of_binary(bytes);
  std::string rows = os == Os::linux     ? describe_elf(bytes, wanted)
                     : os == Os::macos   ? describe_macho(bytes, wanted)
                     : os == Os::windows ? describe_pe(bytes, wanted)
                                         : "";
  if (rows.empty()) add_row(rows, {"other", sign_of(bytes), std::min(bytes.size(), k_header_bytes)});
  return rows;
}

std::string stand_in_for(std::string_view description) {
  const Description rows = text_rows(description);
  if (rows.empty()) return "";
  if (rows.front().key() == format_name(Os::linux)) return elf_stand_in(rows);
  if (rows.front().key() == format_name(Os::macos)) return macho_stand_in(rows);
  if (rows.front().key() == format_name(Os::windows)) return pe_stand_in(rows);
  return other_stand_in(rows.front());
}

std::string describe_ld_cache(std::string_view bytes) {
  std::string rows;
  for (const LdCacheEntry& entry : parse_ld_cache(bytes)) add_row(rows, {entry.soname, entry.path});
  return rows;
}

std::string ld_cache_stand_in(std::string_view description) {
  const Description rows = text_rows(description);
  ByteWriter cache;
  cache.bytes("glibc-ld.so.cache1.1");
  cache.numbers(4, {rows.size(), 0, 0, 0, 0, 0, 0});
  const uint64_t entries = cache.zeros(24 * rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    cache.put(entries + 24 * i + 4, 4, {cache.c_string(rows[i].text(0)), cache.c_string(rows[i].text(1))});
  return cache.take();
}

}  // namespace stackmend
