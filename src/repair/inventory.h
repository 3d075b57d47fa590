#pragma once

#include "repair/journal.h"

// What an environment holds, and how that differs from what it held.
namespace stackmend {

// Every path in the scope with its facts as `before`, a folder ahead of its contents. Links are not followed.
FileRows take_inventory(const std::string& environment, const Strings& scope);
// The same for what one folder holds.
FileRows inventory_below(const std::string& environment, const std::string& folder);

// Equal as far as a copy of the file would be.
bool looks_the_same(const FileFacts& left, const FileFacts& right);
uint32_t checksum_of(const std::string& path);

// The paths that are no longer as `inventory` has them, with the present facts as `after`. A row keeps its
// slot only if the earlier file is really there.
FileRows changes_since(const FileRows& inventory, const Journal& journal, const RepairRecord& record);

}  // namespace stackmend
