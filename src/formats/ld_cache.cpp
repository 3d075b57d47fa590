// The new format: a 48-byte header with the entry count at 20, then 24-byte entries of flags, the offsets
// of soname and path from the header, an OS version and a 64-bit hardware mask.
// The old one, which before glibc 2.32 comes first in the same file: a 16-byte header with the count at
// 12, then 12-byte entries whose offsets count from the end of the table.
#include "formats/ld_cache.h"

#include "base/bytes.h"
#include "base/text.h"

namespace stackmend {
namespace {

constexpr std::string_view k_old_magic = "ld.so-1.7.0";
constexpr std::string_view k_new_magic = "glibc-ld.so.cache1.1";

std::vector<LdCacheEntry> read_new_format(const ByteReader& cache) {
  std::vector<LdCacheEntry> entries;
  std::vector<LdCacheEntry> for_some_cpus;
  for (uint64_t i = 0, at = 48; i < cache.u32(20) && cache.has(at, 24); ++i, at += 24) {
    (cache.u64(at + 16) == 0 ? entries : for_some_cpus)
        .push_back({cache.c_string(cache.u32(at + 4)), cache.c_string(cache.u32(at + 8))});
  }
  entries.insert(entries.end(), for_some_cpus.begin(), for_some_cpus.end());
  return entries;
}

// ldconfig takes it from the directory's name too. What another kind of CPU supports is not known here, so
// its entries count as plain ones.
long long level_needed_by(const LdCacheEntry& entry) {
  return parse_number(before(after(entry.path, "/glibc-hwcaps/x86-64-v"), "/")).value_or(0);
}

}  // namespace

std::vector<LdCacheEntry> entries_for_cpu(std::vector<LdCacheEntry> entries, int cpu_level) {
  std::erase_if(entries, [&](const LdCacheEntry& entry) { return level_needed_by(entry) > cpu_level; });
  const auto plain = std::stable_partition(
      entries.begin(), entries.end(), [](const LdCacheEntry& entry) { return level_needed_by(entry) > 0; });
  std::ranges::stable_sort(entries.begin(), plain, std::greater(), level_needed_by);
  return entries;
}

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
