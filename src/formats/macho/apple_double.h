#pragma once

#include "base/text.h"

// The `._NAME` file in which a Mac keeps NAME's extended attributes on another system's disk or in an
// archive. The layout is that of Apple's copyfile.c. Numbers are big-endian.
//
//   file       0 magic 0x00051607   24 u16 count   26 for each part: u32 kind, u32 offset, u32 length
//   kind 9     32 bytes for the Finder, 2 of padding, "ATTR", 30 more bytes, u16 count, the attributes
//   attribute  0 u32 offset of the value   4 u32 its length   10 u8 length of the name   11 the name,
//              padded to 4 bytes
namespace stackmend {

std::optional<std::string> apple_double_attribute(std::string_view bytes, std::string_view name);

// The same file without that attribute. All else keeps its place.
std::string without_apple_double_attribute(std::string_view bytes, std::string_view name);

}  // namespace stackmend
