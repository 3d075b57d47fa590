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

}  // namespace stackmend
