#include "model/environment.h"

#include "base/path.h"

namespace stackmend {

Strings Package::recorded_paths() const {
  Strings paths;
  for (const RecordedFile& file : files) paths.push_back(file.path);
  for (const std::string_view header : split(headers, '\n')) {
    if (!header.empty()) paths.push_back(join_path(directory, header));
  }
  return paths;
}

}  // namespace stackmend
