// The new format: a 48-byte header with the entry count at 20, then 24-byte entries of flags, the offsets
// of soname and path from the header, an OS version and a 64-bit hardware mask.
// The old one, which before glibc 2.32 comes first in the same file: a 16-byte header with the count at
// 12, then 12-byte entries whose offsets count from the end of the table.
#include "formats/ld_cache.h"

#include "base/bytes.h"

namespace stackmend {
namespace {

constexpr std::string_view k_old_magic = "ld.so-1.7.0";
constexpr std::string_view k_new_magic = "glibc-ld.so.cache1.1";

std::vector<LdCacheEntry> read_new_format(const ByteReader& cache) {
  std::vector<LdCacheEntry> entries;
  for (uint64_t i = 0, at = 48; i < cache.u32(20) && cache.has(at, 24); ++i, at += 24) {
    if (cache.u64(at + 16) != 0) continue;
    entries.push_back({cache.c_string(cache.u32(at + 4)), cache.c_string(cache.u32(at + 8))});
  }
  return entries;
}

}  // namespace

std::vector<LdCacheEntry> parse_ld_cache(std::string_view bytes) {
  const ByteReader cache(bytes);
  if (bytes.starts_with(k_new_magic)) return read_new_format(cache);
  if (!bytes.starts_with(k_old_magic)) return {};
  const uint64_t table_end = 16 + 12ULL * cache.u32(12);
  for (const uint64_t start : {(table_end + 7) & ~7ULL, 0ULL + table_end}) {
    const std::string_view rest = cache.slice(start, bytes.size());
    if (rest.starts_with(k_new_magic)) return read_new_format(ByteReader(rest));
  }
  std::vector<LdCacheEntry> entries;
  for (uint64_t at = 16; at < table_end && cache.has(at, 12); at += 12) {
    entries.push_back(
        {cache.c_string(table_end + cache.u32(at + 4)), cache.c_string(table_end + cache.u32(at + 8))});
  }
  return entries;
}

}  // namespace stackmend
