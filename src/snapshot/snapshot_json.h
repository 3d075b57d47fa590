#pragma once

#include "snapshot/snapshot_answers.h"

// The file of docs/snapshot.md, before it is packed.
namespace stackmend {

inline constexpr size_t k_largest_snapshot = size_t{128} << 20;
inline constexpr size_t k_largest_summary = size_t{8} << 20;

// The summary ends with the first of these, and the file with the second.
inline constexpr std::string_view k_answers_start = ",\n  \"answers\": {\n";
inline constexpr std::string_view k_snapshot_end = "  }\n}\n";

// The summary, the answers in any number of pieces, and the end.
Strings snapshot_pieces(const Snapshot& snapshot, const PiecePacker& pack);

// These throw InputError, whose message continues a sentence that starts with the file's name.
Snapshot parse_snapshot(std::string_view text);
// Passes over the answers.
Snapshot parse_summary(std::string_view text);

std::string render_comparison_json(const Comparison& comparison);

}  // namespace stackmend
