// mimalloc as one unit.
#define _DEFAULT_SOURCE
// The user would wait while it tidies a heap that the system is about to take back.
#define MI_SKIP_COLLECT_ON_EXIT

// It keeps half a megabyte for each size of medium block and each thread, and with huge pages all of that has
// to be zeroed. Later releases move the header, and are taken as they are.
#if __has_include(<mimalloc-types.h>)
#include <mimalloc.h>
// After mimalloc.h, which it needs.
#include <mimalloc-types.h>
#undef MI_MEDIUM_PAGE_SHIFT
#define MI_MEDIUM_PAGE_SHIFT (1 + MI_SMALL_PAGE_SHIFT)
#endif

#include <../src/static.c>
