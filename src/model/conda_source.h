#pragma once

#include "model/repair_plan.h"

namespace stackmend {

// The conda packages that one environment can have. conda's own solver chooses the builds and their
// dependencies. Each call may throw FetchError.
class CondaSource {
 public:
  virtual ~CondaSource() = default;

  // In any order.
  virtual Strings versions_of(const std::string& name) const = 0;
  // The least that has to change for the environment to meet match specs such as "libtiff>=4.4,<4.5", or,
  // with `reinstall`, the very builds that "name=version=build" names. Nothing if conda finds no way.
  virtual std::optional<std::vector<PackageChange>> changes_for(const InstallPackages& request) const = 0;
  // The directory of this machine in which the package lies unpacked, with its info/index.json.
  // Empty if that cannot be had: the change is then taken on conda's word.
  virtual std::string unpacked(const ReleaseFile& file) const = 0;
};

}  // namespace stackmend
