#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stackmend {

// Nothing if the stream is damaged, cut off, or unpacks to more than `most` bytes.
std::optional<std::string> gunzip(std::string_view packed, uint64_t most);
// The same for a bare deflate stream, as in a zip.
std::optional<std::string> inflate_raw(std::string_view packed, uint64_t most);
std::string gzip(std::string_view bytes);

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }
uint32_t crc32_of(std::string_view bytes);

}  // namespace stackmend
