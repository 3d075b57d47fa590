#pragma once

#include <string>
#include <string_view>

namespace stackmend {

// A zstd frame that holds the text as it is: the executable has only the decoder.
inline std::string stored_zstd_frame(std::string_view text) {
  constexpr size_t k_largest_zstd_block = 1 << 17;
  std::string frame("\x28\xb5\x2f\xfd\x00\x38", 6);
  do {
    const std::string_view block = text.substr(0, k_largest_zstd_block);
    text.remove_prefix(block.size());
    const size_t header = block.size() << 3 | (text.empty() ? 1 : 0);
    for (int shift = 0; shift < 24; shift += 8) frame += static_cast<char>(header >> shift);
    frame += block;
  } while (!text.empty());
  return frame;
}

// A package's file with the releases 1.0, 2.0, 3.0 and 4.0, of which the last was not read.
inline std::string history_file_with(std::string_view modules) {
  const std::string block = stored_zstd_frame(modules);
  return stored_zstd_frame(
             "needs\tnumpy<2\n"
             "release\t1.0\t2020-01-01\t\ts1\t0\tcp38-cp38-manylinux1_x86_64\n"
             "release\t2.0\t2021-01-01\t>=3.9\t\t0\tpy3-none-any\n"
             "release\t3.0\t2022-01-01\t\ty\t0\tpy3-none-any\n"
             "release\t4.0\t2023-01-01\t\ts\t\t\n"
             "block\tlib\t" +
             std::to_string(block.size()) + "\n") +
         block;
}

}  // namespace stackmend
