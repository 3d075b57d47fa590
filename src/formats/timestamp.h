#pragma once

#include <cstdint>

#include "base/text.h"

namespace stackmend {

// RFC 3339, as seconds since 1970. Without an offset the time is local, and a date alone is its midnight.
std::optional<int64_t> parse_timestamp(std::string_view text);

// In UTC: "2024-05-01T00:00:00Z".
std::string timestamp_text(int64_t seconds);

// In seconds: "P7D" and "PT12H" (ISO 8601), or "1 week" and "3d 12h". Months and years have no fixed length.
std::optional<int64_t> parse_duration(std::string_view text);

}  // namespace stackmend
