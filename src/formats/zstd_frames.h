#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stackmend {

inline bool is_zstd(std::string_view bytes) { return bytes.starts_with("\x28\xb5\x2f\xfd"); }

// The frame that the bytes start with. Nothing if it is damaged or cut off.
std::optional<std::string_view> first_zstd_frame(std::string_view bytes);
// Unpacks the first frame. Nothing if it is damaged, cut off, or unpacks to more than `most` bytes.
std::optional<std::string> unpack_zstd(std::string_view packed, uint64_t most);
// At most the first `most` bytes of what it unpacks to, as far as they can be had from a damaged or cut-off
// frame.
std::string unpack_zstd_start(std::string_view packed, size_t most);

}  // namespace stackmend
