// Prints what the Mach-O reader sees in a file, one fact a line, to be compared with LLVM's tools.
#include <iostream>

#include "formats/macho/macho.h"
#include "host/disk_view.h"

int main(int count, char** arguments) {
  using namespace stackmend;
  const std::optional<MappedFile> mapped = count == 2 ? DiskView().map(arguments[1]) : std::nullopt;
  if (!mapped) return 2;
  const MachOFile file(mapped->bytes);
  for (const MachOImage& image : file.images) {
    const auto print = [&](std::string_view kind, std::string_view text) {
      std::cout << image.architecture << '\t' << kind << '\t' << text << '\n';
    };
    if (image.defect != BinaryDefect::none) print("defect", "");
    if (!image.install_name.empty()) print("id", image.install_name);
    if (!image.signature.empty()) print("signed", "");
    if (image.minimum_os != 0) print("minimum", version_text(image.minimum_os));
    for (const MachODependency& each : image.dependencies)
      print(each.is_weak ? "weak" : each.is_reexported ? "reexport" : "needs", each.name);
    for (const std::string_view rpath : image.rpaths) print("rpath", rpath);
    for (const MachOImport& import : image.imports())
      print("import", std::to_string(import.ordinal) + " " + std::string(import.name));
    image.for_each_export(
        [&](std::string_view name) { print(image.find_export(name) ? "export" : "lost", name); });
  }
  return file.defect == BinaryDefect::none ? 0 : 1;
}
