#include "probe/release_listing.h"

#include "base/error.h"
#include "base/format.h"
#include "formats/requirement.h"
#include "host/child_process.h"

namespace stackmend {
namespace {

// A wheel is named {distribution}-{version}-{tags}.whl.
void add_version(Strings& versions, std::string_view file, const std::string& name) {
  if (!file.ends_with(".whl") || normal_package_name(before(file, "-")) != name) return;
  add_once(versions, before(before(after(file, "-"), "-"), "+"));
}

}  // namespace

Strings versions_in_folder(const FileView& files, const std::string& folder, const std::string& name) {
  const std::optional<Listing> listing = files.list(folder);
  if (!listing) throw InputError(compose("--find-links: {} is no folder that can be read", folder));
  Strings versions;
  for (const FolderEntry& entry : *listing) add_version(versions, entry.name, name);
  return versions;
}

std::optional<Strings> versions_on_index(const Machine& machine, const std::string& index,
                                         const std::string& name) {
  const std::string page = index + (index.ends_with('/') ? "" : "/") + name + "/";
  const ChildResult result = run_child({.arguments = {"curl", "--silent", "--fail", "--location", "--globoff",
                                                      "--proto", "=http,https", "--url", page},
                                        .variables = machine.variables,
                                        .output_limit = size_t{16} << 20});
  if (!result.end.succeeded()) return std::nullopt;
  Strings versions;
  // PEP 503: the text of each link is a file name.
  for (const std::string_view piece : split(result.output, '<')) {
    if (!contains(piece, "data-yanked"))
      add_version(versions, trim(piece.substr(piece.rfind('>') + 1)), name);
  }
  return versions;
}

}  // namespace stackmend
