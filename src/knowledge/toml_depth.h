#pragma once

#include <optional>
#include <string_view>

namespace stackmend {

// The number of the first line on which a key's dots and the open brackets and braces come to more than
// `limit`. A table's header counts by itself. It does not check the syntax.
std::optional<size_t> line_nested_deeper_than(size_t limit, std::string_view toml);

}  // namespace stackmend
