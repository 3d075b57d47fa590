#include "probe/machine_os.h"

namespace stackmend {

Os probe_os(const FileView& files) {
  if (files.is_file("/System/Library/CoreServices/SystemVersion.plist") ||
      files.is_directory("/System/Library/Frameworks"))
    return Os::macos;
  for (const char* directory : {"/Windows/System32", "/WINDOWS/system32", "/WINDOWS/System32",
                                "/Windows/system32", "/windows/system32"}) {
    if (files.is_directory(directory)) return Os::windows;
  }
  return Os::linux;
}

}  // namespace stackmend
