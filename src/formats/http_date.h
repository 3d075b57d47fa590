#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace stackmend {

// Any of the three forms of RFC 9110, such as "Sun, 06 Nov 1994 08:49:37 GMT".
std::optional<std::chrono::sys_seconds> parse_http_date(std::string_view text);

}  // namespace stackmend
