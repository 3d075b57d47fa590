#pragma once

#include "solve/repair/trial.h"

// Which releases may take an installed package's place, and in which order.
namespace stackmend::solve {

// What one package requires of another.
struct Bound {
  const Package* user = nullptr;
  std::string specifier;

  bool admits(const std::string& version) const;
};

// From wheels' metadata and from conda's records.
std::vector<Bound> bounds_on(const std::string& key, const PackageIndex& packages);

// Why a repair must leave the package as it is. Empty if it may change it.
std::string reason_to_keep(const Package& package, const Trial& trial);

// The positions of the other versions among sorted ones, the nearest first. Of two that are as many releases
// away, the one that shares more numbers with `installed` comes first, and then the newer one.
std::vector<size_t> nearest_first(const std::vector<Version>& versions, const Version& installed);

// The other releases that meet `specifier`: the nearest first, or the newest for a package that is not
// installed. As with pip, only a pin chooses a yanked release or a prerelease.
std::vector<const Offer*> candidates_for(const std::string& key, const std::string& specifier,
                                         const Trial& trial);
// The installed release itself; null if it cannot be had.
const Offer* same_release(const Package& package, const Trial& trial);

// `user` is the package that a new one is added for.
PackageChange change_to(const Offer& offer, const Trial& trial, const Package* user, std::string reason);

}  // namespace stackmend::solve
