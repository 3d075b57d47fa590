#include "knowledge/embedded.h"

#include <stdexcept>
#include <string>

namespace stackmend {

std::string_view embedded_file(std::string_view name, std::span<const EmbeddedFile> files) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.contents;
  }
  throw std::logic_error("data/" + std::string(name) + " is not embedded");
}

}  // namespace stackmend
