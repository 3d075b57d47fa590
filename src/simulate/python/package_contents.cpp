#include "simulate/python/package_contents.h"

#include "base/path.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

void walk(const ModuleFinder& finder, const std::string& folder, const std::string& package, bool is_test,
          PackageContents& contents) {
  const std::optional<Listing>& listing = finder.listing(folder);
  if (!listing) {
    contents.oddities.emplace_back(folder, "the folder cannot be read");
    return;
  }
  contents.folders.push_back(folder);
  for (const FolderEntry& entry : *listing) {
    if (entry.kind == FileKind::file && entry.name.ends_with(".py")) continue;
    const bool is_native = is_shared_library_name(entry.name) ||
                           is_library_name(entry.name, finder.environment().interpreter.os) ||
                           entry.name.ends_with(".pyd");
    const auto qualified = [&](std::string_view name) {
      const bool is_identifier = std::all_of(name.begin(), name.end(), is_word_character);
      return package.empty() || !is_identifier ? "" : package + "." + std::string(name);
    };
    if (entry.kind == FileKind::folder) {
      // A linked folder may lead anywhere, back to its own parent included.
      if (entry.is_link || is_one_of(entry.name, {"__pycache__", "include", "node_modules", "tests", ".git"}))
        continue;
      walk(finder, join_path(folder, entry.name), qualified(entry.name),
           is_test || (entry.name != "bin" && is_outside_library(entry.name)), contents);
    } else if (entry.kind != FileKind::file) {
      if (!is_native && !entry.name.ends_with(".py")) continue;
      contents.oddities.emplace_back(join_path(folder, entry.name),
                                     entry.kind == FileKind::special
                                         ? "it is a pipe, socket or device, and was not opened"
                                         : "it is a link that leads nowhere");
    } else if (is_native) {
      const std::string_view stem = before(entry.name, ".");
      contents.native_files.push_back(
          {join_path(folder, entry.name), qualified(stem), std::string(stem), is_test});
    }
  }
}

}  // namespace

PackageContents list_contents(const ModuleFinder& finder, const Module& top) {
  PackageContents contents;
  for (const std::string& folder : top.folders) walk(finder, folder, top.name, false, contents);
  if (top.kind == Module::Kind::extension && !top.is_package())
    contents.native_files.push_back({top.path, top.name, top.name});
  return contents;
}

}  // namespace stackmend::python
