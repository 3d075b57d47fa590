#pragma once

#include "base/text_rows.h"
#include "formats/binary_format.h"
#include "snapshot/stand_in/stand_in.h"

// What the three formats' stand-ins share, and what each gives to stand_in.cpp.
namespace stackmend {

class ByteWriter {
 public:
  explicit ByteWriter(bool big_endian = false) : m_big_endian(big_endian) {}

  uint64_t size() const { return m_bytes.size(); }
  std::string take() { return std::move(m_bytes); }

  // Each of these returns where it began.
  uint64_t bytes(std::string_view more) { return m_bytes.append(more).size() - more.size(); }
  uint64_t zeros(size_t count) { return m_bytes.append(count, '\0').size() - count; }
  uint64_t c_string(std::string_view text) {
    const uint64_t start = bytes(text);
    zeros(1);
    return start;
  }
  uint64_t numbers(size_t width, std::initializer_list<uint64_t> values) {
    const uint64_t start = zeros(width * values.size());
    put(start, width, values);
    return start;
  }

  // Over what is there.
  void put(uint64_t at, size_t width, std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) {
      for (size_t i = 0; i < width; ++i)
        m_bytes.at(at + (m_big_endian ? width - 1 - i : i)) = static_cast<char>(value >> (8 * i));
      at += width;
    }
  }

 private:
  std::string m_bytes;
  bool m_big_endian;
};

using Description = std::vector<TextRow>;

// The first row with this key; an empty one if there is none.
TextRow row_named(const Description& rows, std::string_view key);

inline uint64_t unsigned_in(const TextRow& row, size_t field) {
  return static_cast<uint64_t>(row.number(field));
}

// For a file with a header, whose defect can only be `truncated` or `malformed`.
void describe_defect(std::string& rows, BinaryDefect defect, uint64_t mapped_size);

// A description is empty if the file does not even have the format's header.
SymbolRequests elf_requests(std::string_view bytes);
std::string describe_elf(std::string_view bytes, const WantedSymbols& wanted);
std::string elf_stand_in(const Description& rows);

SymbolRequests macho_requests(std::string_view bytes);
std::string describe_macho(std::string_view bytes, const WantedSymbols& wanted);
std::string macho_stand_in(const Description& rows);

SymbolRequests pe_requests(std::string_view bytes);
std::string describe_pe(std::string_view bytes, const WantedSymbols& wanted);
std::string pe_stand_in(const Description& rows);

}  // namespace stackmend
