#include "formats/binary_format.h"

#include "base/text.h"

namespace stackmend {

std::optional<Os> os_of_binary(std::string_view bytes) {
  const std::string_view magic = bytes.substr(0, 4);
  if (magic == "\177ELF") return Os::linux;
  if (is_one_of(magic, {"\xCF\xFA\xED\xFE", "\xCE\xFA\xED\xFE", "\xCA\xFE\xBA\xBE", "\xCA\xFE\xBA\xBF"}))
    return Os::macos;
  if (magic.starts_with("MZ")) return Os::windows;
  return std::nullopt;
}

std::string_view format_name(Os os) { return os == Os::linux ? "ELF" : os == Os::macos ? "Mach-O" : "PE"; }

}  // namespace stackmend
