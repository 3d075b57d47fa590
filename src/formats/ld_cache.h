#pragma once

#include <string_view>
#include <vector>

namespace stackmend {

struct LdCacheEntry {
  std::string_view soname;
  std::string_view path;
};

// The entries of glibc's /etc/ld.so.cache in the file's order, referring to the bytes. Those for particular
// CPUs come after the plain ones.
std::vector<LdCacheEntry> parse_ld_cache(std::string_view bytes);

// Those that the loader takes on a CPU of this x86-64 level, in its order of preference.
std::vector<LdCacheEntry> entries_for_cpu(std::vector<LdCacheEntry> entries, int cpu_level);

}  // namespace stackmend
