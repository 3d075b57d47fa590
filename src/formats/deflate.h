#pragma once

#include <string>
#include <string_view>

namespace stackmend {

// One gzip member, packed for speed. Every build packs a short text alike.
std::string gzip(std::string_view bytes);

}  // namespace stackmend
