// Settings and replacements for the libraries under the executable. Each is worth about a tenth of `check`.
#if defined(STACKMEND_JEMALLOC) || defined(STACKMEND_MUSL)
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace {

constexpr size_t k_heap_size = 128 << 20;

// Huge pages spare two thirds of the page faults. A short command never gets as far as them.
void ask_for_huge_pages(char* heap) {
  constexpr size_t k_small_start = 2 << 20;
  ::madvise(heap + k_small_start, k_heap_size - k_small_start, MADV_HUGEPAGE);
}

}  // namespace
#endif

#ifdef STACKMEND_JEMALLOC
#include <jemalloc/jemalloc.h>

// So that one freed block serves the later allocations, and a thread seldom has to fetch more. An older
// release would complain of the settings that it does not know.
const char* malloc_conf =
    "narenas:1,oversize_threshold:0,lg_extent_max_active_fit:40"
#if JEMALLOC_VERSION_MAJOR * 100 + JEMALLOC_VERSION_MINOR >= 503
    ",slab_sizes:1-1024:4,tcache_gc_incr_bytes:100000000,tcache_max:4096"
#endif
    ;

[[gnu::constructor]] static void prepare_heap() {
  void* heap = std::aligned_alloc(4096, k_heap_size);
  if (heap != nullptr) ask_for_huge_pages(static_cast<char*>(heap));
  std::free(heap);
}
#endif

#ifdef STACKMEND_MUSL
#include <mimalloc.h>

#include "base/byte_search.h"

// Before anything is allocated. mimalloc's own option would take the pages that a database has reserved.
[[gnu::constructor(101)]] static void prepare_heap() {
  constexpr size_t k_segment = 32 << 20;
  void* room = ::mmap(nullptr, k_heap_size + k_segment, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return;
  char* heap = static_cast<char*>(room) + -reinterpret_cast<uintptr_t>(room) % k_segment;
  ask_for_huge_pages(heap);
  mi_manage_os_memory(heap, k_heap_size, /*is_committed=*/true, /*is_large=*/false, /*is_zero=*/true, -1);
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
