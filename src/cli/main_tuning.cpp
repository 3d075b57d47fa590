// Settings and replacements for the libraries under the executable. Each is worth about a tenth of `check`.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#ifdef STACKMEND_JEMALLOC
#include <sys/mman.h>

// So that one freed block serves all later allocations.
const char* malloc_conf = "narenas:1,oversize_threshold:0,lg_extent_max_active_fit:40";

// Huge pages spare two thirds of the page faults. A short command never gets as far as them.
[[gnu::constructor]] static void ask_for_huge_pages() {
  constexpr size_t k_huge_page = 2 << 20;
  constexpr size_t k_size = 64 * k_huge_page;
  auto* const block = static_cast<char*>(std::aligned_alloc(4096, k_size));
  if (block != nullptr && !getenv("NOTHP"))
    ::madvise(block + 2 * k_huge_page, k_size - 2 * k_huge_page, MADV_HUGEPAGE);
  std::free(block);
}
#endif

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
