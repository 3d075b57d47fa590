#include "simulate/python/package_contents.h"

#include <tsl/robin_map.h>

#include "base/path.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

bool is_named_for_vendoring(std::string_view directory) {
  return contains(directory, "vendor") || contains(directory, "third");
}

// The directories of a catalogue, such as the models of transformers, that by the records hold nothing but
// sources. They can be half of all directories, and the check of the recorded files looks at each source
// anyway.
tsl::robin_map<std::string_view, bool> plain_parts_of(const ModuleFinder& finder,
                                                      const std::string& directory, const Listing& listing,
                                                      std::string_view top_name) {
  constexpr long k_parts_of_a_catalogue = 100;
  tsl::robin_map<std::string_view, bool> is_plain;
  if (std::ranges::count(listing, FileKind::directory, &DirectoryEntry::kind) < k_parts_of_a_catalogue ||
      is_named_for_vendoring(directory))
    return is_plain;
  for (const Package& package : finder.environment().packages) {
    if (!package.keeps_its_record() || !includes(package.top_level, top_name)) continue;
    for (const RecordedFile& file : package.files) {
      if (!is_inside(file.path, directory)) continue;
      const std::string_view inside = relative_path(file.path, directory);
      const std::string_view name = after(inside, "/");
      // Only a package is known to be plain, and RECORD need not name its __init__ first.
      if (name == "__init__.py") is_plain.emplace(before(inside, "/"), true);
      if (!name.ends_with(".py") || contains(name, "/")) is_plain[before(inside, "/")] = false;
    }
  }
  return is_plain;
}

void walk(const ModuleFinder& finder, const std::string& directory, const std::string& package, bool is_test,
          PackageContents& contents) {
  const std::optional<Listing>& listing = finder.listing(directory);
  if (!listing) {
    contents.oddities.emplace_back(directory, "the directory cannot be read");
    return;
  }
  if (find_entry(*listing, "__init__.py") == nullptr || is_named_for_vendoring(directory))
    contents.vendor_directories.push_back(directory);
  const tsl::robin_map<std::string_view, bool> is_plain =
      plain_parts_of(finder, directory, *listing, before(package, "."));
  for (const DirectoryEntry& entry : *listing) {
    if (entry.kind == FileKind::file && entry.name.ends_with(".py")) continue;
    const bool is_native = is_shared_library_name(entry.name) ||
                           is_library_name(entry.name, finder.environment().interpreter.os) ||
                           entry.name.ends_with(".pyd");
    const auto qualified = [&](std::string_view name) {
      const bool is_identifier = std::all_of(name.begin(), name.end(), is_word_character);
      return package.empty() || !is_identifier ? "" : package + "." + std::string(name);
    };
    if (entry.kind == FileKind::directory) {
      // A linked directory may lead anywhere, back to its own parent included.
      if (entry.is_link || is_one_of(entry.name, {"__pycache__", "include", "node_modules", "tests", ".git"}))
        continue;
      if (const auto plain = is_plain.find(entry.name);
          plain != is_plain.end() && plain->second && !is_named_for_vendoring(entry.name))
        continue;
      walk(finder, join_path(directory, entry.name), qualified(entry.name),
           is_test || (entry.name != "bin" && is_outside_library(entry.name)), contents);
    } else if (entry.kind != FileKind::file) {
      if (!is_native && !entry.name.ends_with(".py")) continue;
      contents.oddities.emplace_back(join_path(directory, entry.name), why_not_opened(entry.kind));
    } else if (is_native) {
      const std::string_view stem = before(entry.name, ".");
      contents.native_files.push_back(
          {join_path(directory, entry.name), qualified(stem), std::string(stem), is_test});
    }
  }
}

}  // namespace

std::string why_not_opened(FileKind kind) {
  return kind == FileKind::special ? "it is a pipe, socket or device, and was not opened"
                                   : "it is a link that leads nowhere";
}

PackageContents list_contents(const ModuleFinder& finder, const Module& top) {
  PackageContents contents;
  for (const std::string& directory : top.directories) walk(finder, directory, top.name, false, contents);
  if (top.kind == Module::Kind::extension && !top.is_package())
    contents.native_files.push_back({top.path, top.name, top.name});
  return contents;
}

}  // namespace stackmend::python
