#include "diagnose/installation.h"

namespace stackmend {

Installation installation_of(const Advisor& advisor, WheelTarget target) {
  const PackageIndex& packages = advisor.packages();
  Installation installation{.target = std::move(target), .markers = packages.markers()};
  for (const Package& package : packages.packages()) {
    if (packages.find(package.key) != &package) continue;
    installation.packages[package.key] = {package.version, packages.requirements_of(package),
                                          /*is_kept=*/!package.editable_project.empty()};
  }
  return installation;
}

}  // namespace stackmend
