#include "knowledge/locations.h"

#include "knowledge/added_tables.h"
#include "knowledge/knowledge.h"

namespace stackmend {
namespace {

InstallRoot root_from(const Table& row) {
  InstallRoot root{.name = row.text("name"),
                   .checked_variables = row.list("variables"),
                   .variables = row.list("variables"),
                   .prefixes = row.list("prefixes"),
                   .windows_prefixes = row.list("windows_prefixes"),
                   .macos_libraries = row.list("macos_libraries"),
                   .windows_libraries = row.list("windows_libraries"),
                   .holds = row.list("holds"),
                   .program = row.text("program"),
                   .code = row.text("code"),
                   .asked_as = row.list("asked_as")};
  for (const std::string& name : row.list("other_variables")) root.variables.push_back(name);
  return root;
}

const InstallRoot& root_named(std::string_view name) {
  return *std::ranges::find(install_roots(), name, &InstallRoot::name);
}

}  // namespace

const Table& location_facts() { return knowledge().facts("locations"); }

const std::vector<InstallRoot>& install_roots() {
  static const std::vector<InstallRoot> roots = [] {
    // A user's row adds to the built-in one of its name, which it precedes.
    std::vector<Table> rows;
    for (Table row : location_facts().rows("root")) {
      const auto same = std::ranges::find_if(
          rows, [&](const Table& each) { return each.text("name") == row.text("name"); });
      if (same != rows.end()) {
        append_facts(row, *same);
        rows.erase(same);
      }
      rows.push_back(std::move(row));
    }
    std::vector<InstallRoot> all;
    std::ranges::transform(rows, std::back_inserter(all), root_from);
    return all;
  }();
  return roots;
}

const InstallRoot& cuda_root() { return root_named("CUDA toolkit"); }

const InstallRoot& cudnn_root() { return root_named("cuDNN"); }

const InstallRoot& libtorch_root() { return root_named("libtorch"); }

Strings checked_root_variables() {
  Strings names;
  for (const InstallRoot& root : install_roots()) {
    for (const std::string& name : root.checked_variables) add_once(names, name);
  }
  return names;
}

}  // namespace stackmend
