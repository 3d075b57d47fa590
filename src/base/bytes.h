#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace stackmend {

// Reads a binary file in either byte order. Whatever lies outside the bytes reads as zero or as empty,
// so a parser can follow any offset that a file gives it.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::string_view bytes, bool big_endian = false)
      : m_bytes(bytes), m_big_endian(big_endian) {}

  uint64_t size() const { return m_bytes.size(); }
  bool has(uint64_t offset, uint64_t length) const { return offset <= size() && length <= size() - offset; }

  uint8_t u8(uint64_t offset) const { return read<uint8_t>(offset); }
  uint16_t u16(uint64_t offset) const { return read<uint16_t>(offset); }
  uint32_t u32(uint64_t offset) const { return read<uint32_t>(offset); }
  uint64_t u64(uint64_t offset) const { return read<uint64_t>(offset); }

  // Cut off at the end of the bytes.
  std::string_view slice(uint64_t offset, uint64_t length) const {
    return offset < size() ? m_bytes.substr(offset, length) : std::string_view();
  }

  std::string_view c_string(uint64_t offset) const {
    const std::string_view rest = slice(offset, k_longest_string);
    return rest.substr(0, rest.find('\0'));
  }

 private:
  static constexpr uint64_t k_longest_string = 1 << 16;

  template <typename Number>
  Number read(uint64_t offset) const {
    Number value = 0;
    if (!has(offset, sizeof value)) return 0;
    // Every host that stackmend builds for is little-endian.
    std::memcpy(&value, m_bytes.data() + offset, sizeof value);
    return m_big_endian ? static_cast<Number>(__builtin_bswap64(value) >> (64 - 8 * sizeof value)) : value;
  }

  std::string_view m_bytes;
  bool m_big_endian = false;
};

}  // namespace stackmend
