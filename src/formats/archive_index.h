#pragma once

#include <string_view>
#include <vector>

namespace stackmend {

// The symbols that a static library defines, from the index that `ar` puts first. Empty for any other file.
std::vector<std::string_view> archive_symbols(std::string_view bytes);

}  // namespace stackmend
