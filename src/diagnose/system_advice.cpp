#include "diagnose/system_advice.h"

namespace stackmend {

const SystemAdvice& advice_for(Os os) {
  return os == Os::windows ? windows_advice() : os == Os::macos ? macos_advice() : linux_advice();
}

}  // namespace stackmend
