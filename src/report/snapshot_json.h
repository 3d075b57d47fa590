#pragma once

#include "model/snapshot.h"

// The file of docs/snapshot.md, before it is packed.
namespace stackmend {

inline constexpr size_t k_largest_snapshot = size_t{8} << 20;

std::string snapshot_text(const Snapshot& snapshot);

// Throws InputError, whose message continues a sentence that starts with the file's name.
Snapshot parse_snapshot(std::string_view text);

std::string render_comparison_json(const Comparison& comparison);

}  // namespace stackmend
