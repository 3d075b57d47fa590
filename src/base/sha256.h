#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace stackmend {

// FIPS 180-4.
class Sha256 {
 public:
  void add(std::string_view bytes);
  // In lower-case hex. Nothing may be added afterwards.
  std::string finish();

 private:
  std::array<uint32_t, 8> m_state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                     0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  std::string m_pending;  // less than a block
  uint64_t m_length = 0;
};

std::string sha256_of(std::string_view bytes);

}  // namespace stackmend
