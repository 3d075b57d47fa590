#pragma once

#include "simulate/package_index.h"
#include "solve/repair/available_releases.h"

namespace stackmend::solve {

using Changes = std::vector<PackageChange>;

// The package that a change replaces or removes; null if there is none.
const Package* package_changed_by(const PackageChange& change, const PackageIndex& packages);
// Where an installer puts new packages. Empty if the environment has no such directory of its own.
std::string own_site_of(const PythonEnvironment& environment);

// Shows the changes as made, in an overlay of `files`. Returns the paths that they install. A source
// release is shown with the compiled files of the installed one. Throws FetchError or ArchiveError.
Strings lay_changes(OverlayView& overlay, const FileView& files, const PythonEnvironment& environment,
                    const PackageIndex& packages, const Changes& changes, const AvailableReleases& available);

}  // namespace stackmend::solve
