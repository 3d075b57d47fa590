#include "history/name_search.h"

#include "base/spelling.h"
#include "history/moved_names.h"

namespace stackmend {
namespace {

// Where the newest release that has the name defines it. Empty if that is in another package.
std::string newest_home(const PackageHistory& package, std::string_view name) {
  for (size_t at = package.releases().size(); at > 0; --at) {
    const Definition definition = package.look_up(package.releases()[at - 1], name);
    if (definition.presence != Presence::present) continue;
    return includes(package.import_names(), before(definition.home, ".")) ? definition.home : "";
  }
  return {};
}

}  // namespace

std::string spelt_out(const History& history, std::string_view dotted_name) {
  const std::string_view first = before(dotted_name, ".");
  return std::string(history.module_abbreviated_as(first).value_or(first))
      .append(dotted_name.substr(first.size()));
}

std::vector<PackageName> find_by_last_parts(const History& history, std::string_view last_parts) {
  constexpr size_t k_most_in_a_package = 200;
  std::vector<PackageName> found;
  for (const std::string& package_name : history.package_names()) {
    const PackageHistory& package = *history.package(package_name);
    Strings names = package.names_ending_in(last_parts);
    std::stable_sort(names.begin(), names.end(), is_more_public);
    names.resize(std::min(names.size(), k_most_in_a_package));
    Strings homes;
    for (std::string& name : names) {
      const std::string home = newest_home(package, name);
      if (home.empty() || includes(homes, home) || !is_own_place(name, home)) continue;
      homes.push_back(home);
      found.push_back({&package, std::move(name)});
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const PackageName& left, const PackageName& right) {
    return is_more_public(left.name, right.name);
  });
  return found;
}

Strings near_history_names(const History& history, std::string_view dotted_name) {
  const std::vector<const PackageHistory*> providers = history.providers_of(dotted_name);
  std::string scope;
  Strings known;
  if (providers.empty()) {
    for (const std::string& package : history.package_names()) {
      for (const std::string& name : history.package(package)->import_names()) add_once(known, name);
    }
  } else {
    known = {std::string(before(dotted_name, "."))};
  }
  for (const std::string_view part : split(dotted_name, '.')) {
    if (!includes(known, part)) {
      Strings near = near_names(part, known);
      for (std::string& name : near)
        name = scope + name.append(dotted_name.substr(scope.size() + part.size()));
      return near;
    }
    scope += part;
    known = providers.front()->names_in(scope);
    scope += ".";
  }
  return {};
}

}  // namespace stackmend
