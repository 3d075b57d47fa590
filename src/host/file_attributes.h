#pragma once

#include "base/text.h"

// Extended attributes, by the names that macOS gives them. FileView::attribute reads one.
namespace stackmend {

// Nothing removes it. Works on a read-only file of one's own too. Throws FileError.
void set_attribute(const std::string& path, const std::string& name, const std::optional<std::string>& value);

// All of them, as far as this process may. Only on POSIX systems.
void copy_attributes(const std::string& source, const std::string& path);

}  // namespace stackmend
