#include "base/format.h"
#include "host/file_attributes.h"
#include "host/file_change.h"

namespace stackmend {

void set_attribute(const std::string& path, const std::string& name, const std::optional<std::string>&) {
  throw FileError(compose("cannot change the attribute {} of {} from Windows; do it on the Mac", name, path));
}

}  // namespace stackmend
