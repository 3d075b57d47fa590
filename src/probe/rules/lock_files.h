#pragma once

#include "formats/lock_file.h"
#include "probe/rules/setup_draft.h"

namespace stackmend {

// Throws InputError.
std::vector<LockedPackage> packages_of_lock(const FileView& files, const std::string& path);

// The pins, hashes and sources of the lock files in a project's directory. `public_index` needs no naming.
void read_lock_files(SetupDraft& draft, const std::string& directory, const std::string& public_index);

// conda-meta/pinned, which conda itself obeys.
void read_conda_pins(SetupDraft& draft);

}  // namespace stackmend
