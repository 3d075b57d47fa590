#pragma once

#include "base/os.h"

// What ELF, Mach-O and PE files have in common.
namespace stackmend {

enum class BinaryDefect {
  none,
  too_short,     // not even a header
  other_format,  // the first bytes are not this format's
  truncated,     // something that the loader maps ends beyond the file
  malformed,
};

// The system whose format the first bytes announce.
std::optional<Os> os_of_binary(std::string_view bytes);

// "ELF", "Mach-O", "PE"
std::string_view format_name(Os os);

}  // namespace stackmend
