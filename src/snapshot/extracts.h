#pragma once

#include "base/file_view.h"
#include "base/text.h"

namespace stackmend {

// What a snapshot keeps of a file that the probes parse: a shorter text that they read as they read the
// original. Nothing for any file that is not on the allow-list of extracts.cpp and data/snapshot.toml.
std::optional<std::string> extract_of(std::string_view path, std::string_view bytes, const FileView& files);

}  // namespace stackmend
