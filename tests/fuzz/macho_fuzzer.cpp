#include "formats/macho/apple_double.h"
#include "formats/macho/code_signature.h"
#include "formats/macho/macho.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view bytes(data, size);
  const stackmend::MachOFile file(bytes);
  file.image_for("arm64");
  for (const stackmend::MachOImage& image : file.images) {
    for (const stackmend::MachOImport& import : image.imports()) image.find_export(import.name);
    image.for_each_export([&](std::string_view name) { image.find_export(name); });
    image.section("__cstring");
    stackmend::parse_code_signature(image.signature).is_entitled_to("get-task-allow");
  }
  stackmend::parse_code_signature(bytes);
  stackmend::apple_double_attribute(bytes, "com.apple.quarantine");
  stackmend::without_apple_double_attribute(bytes, "com.apple.quarantine");
  return 0;
}
