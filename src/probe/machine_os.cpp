#include "probe/machine_os.h"

namespace stackmend {

Os probe_os(const FileView& files) {
  if (files.is_file("/System/Library/CoreServices/SystemVersion.plist") ||
      files.is_folder("/System/Library/Frameworks"))
    return Os::macos;
  for (const char* folder : {"/Windows/System32", "/WINDOWS/system32", "/WINDOWS/System32",
                             "/Windows/system32", "/windows/system32"}) {
    if (files.is_folder(folder)) return Os::windows;
  }
  return Os::linux;
}

}  // namespace stackmend
