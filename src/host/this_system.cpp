#include "host/this_system.h"

namespace stackmend {

Os host_os() {
#if defined(_WIN32)
  return Os::windows;
#elif defined(__APPLE__)
  return Os::macos;
#else
  return Os::linux;
#endif
}

int host_cpu_level() {
#if defined(__x86_64__) && defined(__linux__)
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return 1;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 2;
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") ? 4 : 3;
#else
  return 1;
#endif
}

}  // namespace stackmend
