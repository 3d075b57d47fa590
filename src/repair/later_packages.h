#pragma once

#include <set>

#include "model/environment.h"
#include "repair/journal.h"

// What has been installed since a repair.
namespace stackmend {

// Other packages than the repaired ones, each once: by conda's record where it has one.
std::vector<const Package*> packages_installed_since(const RepairRecord& record,
                                                     const std::vector<Package>& installed);

// Paths are from the environment's directory on.
struct LaterFiles {
  // Of other versions of the repaired packages. Left in place, they would mix with the version that comes
  // back.
  Strings of_successors;
  std::set<std::string> of_other_packages;
};

LaterFiles files_installed_since(const Journal& journal, const RepairRecord& record,
                                 const std::vector<Package>& installed);

}  // namespace stackmend
