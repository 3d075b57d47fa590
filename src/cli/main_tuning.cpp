// Settings and replacements for the libraries under the executable. Each is worth about a tenth of `check`.
#include <cstddef>
#include <cstdint>

// jemalloc's options. Huge pages spare two thirds of the page faults.
const char* malloc_conf = "thp:always,narenas:1";

#ifdef STACKMEND_MUSL
#include <mimalloc.h>

#include "base/byte_search.h"

// The same for mimalloc, before anything is allocated.
[[gnu::constructor(101)]] static void ask_for_huge_pages() {
  mi_option_enable(mi_option_large_os_pages);
  mi_option_set(mi_option_eager_commit_delay, 0);
}

// musl's own go byte by byte.
extern "C" {
void* memchr(const void* bytes, int wanted, size_t size) {
  return const_cast<char*>(
      stackmend::find_byte(static_cast<const char*>(bytes), size, static_cast<char>(wanted)));
}

int memcmp(const void* left, const void* right, size_t size) {
  return stackmend::compare_bytes(static_cast<const char*>(left), static_cast<const char*>(right), size);
}

int bcmp(const void* left, const void* right, size_t size) {
  return stackmend::compare_bytes(static_cast<const char*>(left), static_cast<const char*>(right), size);
}
}
#endif
