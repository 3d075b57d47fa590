#include "host/file_change.h"

#include <random>

#include "base/format.h"
#include "base/path.h"

namespace stackmend {

std::string unique_draft_name() {
  std::random_device random;
  return compose("{}-{:08x}{:08x}", k_draft_name, random(), random());
}

void remove_drafts(const std::string& directory) {
  try {
    for (const std::string& name : names_in(directory)) {
      if (name.starts_with(k_draft_name)) remove_tree(join_path(directory, name));
    }
  } catch (const FileError&) {
    // A draft that stays does no harm.
  }
}

}  // namespace stackmend
