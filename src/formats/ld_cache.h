#pragma once

#include <string_view>
#include <vector>

namespace stackmend {

struct LdCacheEntry {
  std::string_view soname;
  std::string_view path;
};

// The entries of glibc's /etc/ld.so.cache in the loader's order of preference, referring to the bytes.
// Those for CPU features (glibc-hwcaps) are left out: each has a plain entry beside it.
std::vector<LdCacheEntry> parse_ld_cache(std::string_view bytes);

}  // namespace stackmend
