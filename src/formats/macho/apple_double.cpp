#include "formats/macho/apple_double.h"

#include "base/bytes.h"

namespace stackmend {
namespace {

struct AttributeList {
  uint64_t count_offset = 0;
  // Where each entry begins, and where the last one ends.
  std::vector<uint64_t> bounds;
  std::optional<size_t> wanted;
};

AttributeList list_attributes(const ByteReader& file, std::string_view name) {
  AttributeList list;
  for (uint64_t i = 0; file.u32(0) == 0x00051607 && i < file.u16(24) && list.count_offset == 0; ++i) {
    const uint64_t header = uint64_t{file.u32(30 + 12 * i)} + 34;
    if (file.u32(26 + 12 * i) == 9 && file.slice(header, 4) == "ATTR") list.count_offset = header + 34;
  }
  if (list.count_offset == 0) return list;
  uint64_t at = list.count_offset + 2;
  for (size_t i = 0; i < file.u16(list.count_offset) && file.has(at, 11 + file.u8(at + 10)); ++i) {
    if (file.c_string(at + 11) == name) list.wanted = i;
    list.bounds.push_back(at);
    at = std::min(at + (11 + file.u8(at + 10) + 3) / 4 * 4ULL, 0ULL + file.size());
  }
  list.bounds.push_back(at);
  return list;
}

}  // namespace

std::optional<std::string> apple_double_attribute(std::string_view bytes, std::string_view name) {
  const ByteReader file(bytes, true);
  const AttributeList list = list_attributes(file, name);
  if (!list.wanted) return std::nullopt;
  const uint64_t entry = list.bounds[*list.wanted];
  return std::string(file.slice(file.u32(entry), file.u32(entry + 4)));
}

std::string without_apple_double_attribute(std::string_view bytes, std::string_view name) {
  const ByteReader file(bytes, true);
  const AttributeList list = list_attributes(file, name);
  std::string result(bytes);
  if (!list.wanted) return result;
  const uint64_t size = list.bounds[*list.wanted + 1] - list.bounds[*list.wanted];
  result.insert(list.bounds.back(), size, '\0');
  result.erase(list.bounds[*list.wanted], size);
  const unsigned count = file.u16(list.count_offset) - 1U;
  result[list.count_offset] = static_cast<char>(count >> 8);
  result[list.count_offset + 1] = static_cast<char>(count & 0xff);
  return result;
}

}  // namespace stackmend
