#pragma once

#include "model/machine.h"

namespace stackmend {

// The versions of a distribution of which a folder holds wheels. Throws InputError if it is no folder.
Strings versions_in_folder(const FileView& files, const std::string& folder, const std::string& name);

// The same for a package index, which curl reads. Nothing if it gave no answer.
std::optional<Strings> versions_on_index(const Machine& machine, const std::string& index,
                                         const std::string& name);

}  // namespace stackmend
