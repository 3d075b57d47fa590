#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stackmend {

// The format of MNIST: two zero bytes, the type (8 is unsigned bytes), the number of dimensions, each size as
// a big-endian 32-bit number, and then the values.
struct IdxFile {
  std::vector<size_t> shape;
  std::string_view values;  // into the bytes that were parsed
};

// Throws InputError, which says what the file called `name` is instead.
IdxFile parse_idx(std::string_view bytes, const std::string& name);

}  // namespace stackmend
