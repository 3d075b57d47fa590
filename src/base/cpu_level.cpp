#include "base/cpu_level.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace stackmend {

// Not by __builtin_cpu_supports, whose table zig's run-time library lacks.
int host_cpu_level() {
#ifdef __x86_64__
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned basic = 0;
  unsigned extended = 0;
  unsigned unused = 0;
  __get_cpuid(1, &unused, &unused, &basic, &unused);
  __get_cpuid_count(7, 0, &unused, &extended, &unused, &unused);
  if (!has(basic, bit_SSE4_2 | bit_POPCNT)) return 1;
  if (!has(basic, bit_FMA | bit_OSXSAVE) || !has(extended, bit_AVX2 | bit_BMI2)) return 2;
  // The system must save the wide registers too.
  constexpr unsigned k_avx_state = 0x06;
  constexpr unsigned k_avx512_state = 0xe0;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
  if (!has(saved, k_avx_state)) return 2;
  return has(saved, k_avx512_state) && has(extended, bit_AVX512VL | bit_AVX512BW) ? 4 : 3;
#else
  return 1;
#endif
}

}  // namespace stackmend
