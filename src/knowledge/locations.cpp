#include "knowledge/locations.h"

#include "knowledge/knowledge.h"

namespace stackmend {
namespace {

const InstallRoot& root_named(std::string_view name) {
  return *std::ranges::find(location_facts().roots, name, &InstallRoot::name);
}

}  // namespace

Strings InstallRoot::with_checked(Strings others) const {
  others.insert(others.begin(), checked_variables.begin(), checked_variables.end());
  return others;
}

const LocationFacts& location_facts() {
  static const auto facts = Fields::decode<LocationFacts>(knowledge().facts("locations"));
  return facts;
}

const InstallRoot& cuda_root() { return root_named("CUDA toolkit"); }

const InstallRoot& cudnn_root() { return root_named("cuDNN"); }

const InstallRoot& libtorch_root() { return root_named("libtorch"); }

Strings checked_root_variables() {
  Strings names;
  for (const InstallRoot& root : location_facts().roots) {
    for (const std::string& name : root.checked_variables) add_once(names, name);
  }
  return names;
}

}  // namespace stackmend
