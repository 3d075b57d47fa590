// System V archives: "!<arch>\n", then members with a header of 60 bytes that has the name at 0 and the
// size, in decimal, at 48. The member "/" holds a big-endian count, as many offsets, and as many C strings.
// In "/SYM64/" the numbers have 8 bytes instead of 4.
#include "formats/archive_index.h"

#include "base/text.h"

namespace stackmend {

std::vector<std::string_view> archive_symbols(std::string_view bytes) {
  constexpr size_t k_magic = 8;
  constexpr size_t k_header = 60;
  if (!bytes.starts_with("!<arch>\n") || bytes.size() < k_magic + k_header) return {};
  const std::string_view header = bytes.substr(k_magic, k_header);
  const std::string_view name = trim(header.substr(0, 16));
  const size_t width = name == "/" ? 4 : 8;
  const auto size = static_cast<size_t>(parse_number(trim(header.substr(48, 10))).value_or(0));
  const std::string_view index = bytes.substr(k_magic + k_header, size);
  if (!is_one_of(name, {"/", "/SYM64/"}) || index.size() < width) return {};
  size_t count = 0;
  for (const char byte : index.substr(0, width)) count = count << 8 | static_cast<unsigned char>(byte);
  if (count >= index.size() / width) return {};
  std::vector<std::string_view> symbols = split(index.substr((count + 1) * width), '\0');
  symbols.resize(std::min(symbols.size(), count));
  return symbols;
}

}  // namespace stackmend
