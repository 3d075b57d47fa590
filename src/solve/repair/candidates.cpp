#include "solve/repair/candidates.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/conda_spec.h"
#include "solve/objections.h"

namespace stackmend::solve {
namespace {

// Another build may be for another GPU.
bool has_same_label(const Package& package, const Offer& offer) {
  return !contains(package.version, "+") || lower(after(package.version, "+")) == offer.version.local();
}

// The earlier index's, and of those the ones that bring the package back to what the project asks for.
std::vector<const Offer*> preferred_first(std::vector<const Offer*> offers, const InstallRules& rules) {
  std::ranges::stable_sort(offers, {}, [&](const Offer* offer) {
    return std::pair(offer->file.precedence,
                     stale_pin_against(rules, offer->file.name, offer->file.version).has_value());
  });
  return offers;
}

// Compiling a large project takes long, needs its build tools, and is no job to start unattended.
bool is_quick_to_build(const Package& package, Os os) {
  constexpr long k_most_compiled_files = 4;
  return std::count_if(package.files.begin(), package.files.end(), [&](const RecordedFile& file) {
           return is_library_name(file.path, os);
         }) <= k_most_compiled_files;
}

bool may_replace(const Package* package, const Offer& offer, const Trial& trial) {
  if (trial.available().is_excluded(offer.file.name, offer.file.version)) return false;
  return package == nullptr ||
         (has_same_label(*package, offer) &&
          (offer.is_wheel() || is_quick_to_build(*package, trial.environment().interpreter.os)));
}

}  // namespace

bool Bound::admits(const std::string& version) const {
  return (user != nullptr && user->kind == Package::Kind::conda
              ? meets_conda_bound(version, specifier)
              : meets_specifier(version, specifier)) != false;
}

std::vector<Bound> bounds_on(const std::string& key, const PackageIndex& packages) {
  const bool is_condas = packages.conda_side(packages.find(key)) != nullptr;
  std::vector<Bound> bounds;
  for (const Package& user : packages.packages()) {
    if (user.superseded || user.key == key) continue;
    if (user.kind == Package::Kind::conda) {
      for (const Strings* lines : {&user.requirements, &user.constraints}) {
        for (const std::string& line : *lines) {
          const CondaSpec spec = parse_conda_spec(line);
          if (normal_package_name(spec.name) == normal_package_name(key))
            bounds.push_back({&user, spec.version});
        }
      }
    } else if (packages.find(user.key) == &user && !(is_condas && packages.conda_side(&user) != nullptr)) {
      for (const Requirement& requirement : packages.requirements_of(user)) {
        if (requirement.key() == key) bounds.push_back({&user, requirement.specifier});
      }
    }
  }
  return bounds;
}

std::string reason_to_keep(const Package& package, const Trial& trial) {
  const auto& kept = trial.available().sources.kept;
  const Package* conda = trial.packages().conda_side(&package);
  if (const auto found = kept.find(conda != nullptr ? conda->key : package.key); found != kept.end())
    return found->second;
  const Installer::Kind owner = trial.advisor().installer_for(&package).kind;
  if (owner == Installer::Kind::conda)
    return trial.available().sources.conda != nullptr ? "" : package.name + " belongs to conda";
  if (!package.editable_project.empty()) return package.name + " is installed from its source directory";
  if (owner == Installer::Kind::system || package.installer == "system")
    return package.name + " belongs to the system";
  if (!is_inside(package.directory, trial.environment().interpreter.prefix))
    return compose("{} lies outside the environment, in {}", package.name, package.directory);
  if (package.files.empty()) return package.name + " has no record of its files, so it cannot be uninstalled";
  return "";
}

std::vector<size_t> nearest_first(const std::vector<Version>& versions, const Version& installed) {
  const auto [own, newer] = std::equal_range(versions.begin(), versions.end(), installed);
  // The least comes first: releases away, then numbers in common, then whether it is older.
  std::vector<std::tuple<std::ptrdiff_t, std::ptrdiff_t, bool, size_t>> order;
  for (auto each = versions.begin(); each != versions.end(); ++each) {
    if (each >= own && each < newer) continue;
    const std::vector<long long>& numbers = each->release();
    const auto differing =
        std::mismatch(numbers.begin(), numbers.end(), installed.release().begin(), installed.release().end());
    order.emplace_back(each < own ? own - each : each - newer + 1, numbers.begin() - differing.first,
                       each < own, each - versions.begin());
  }
  std::sort(order.begin(), order.end());
  std::vector<size_t> positions;
  positions.reserve(order.size());
  for (const auto& each : order) positions.push_back(std::get<size_t>(each));
  return positions;
}

std::vector<const Offer*> candidates_for(const std::string& key, const std::string& specifier,
                                         const Trial& trial) {
  const Package* package = trial.packages().find(key);
  const std::optional<Version> installed =
      package != nullptr ? Version::parse(package->version) : std::nullopt;
  const InstallRules& rules = trial.available().sources.rules;
  const auto names_one = [](const std::string& each) { return contains(each, "==") && !contains(each, "*"); };
  const bool is_pinned =
      names_one(specifier) || std::ranges::any_of(binding_pins(rules, key),
                                                  [&](const Pin* pin) { return names_one(pin->specifier); });
  const bool takes_prereleases = is_pinned || (installed && installed->is_prerelease());
  std::vector<const Offer*> offers;
  for (const Offer& offer : trial.available().offers_of(key)) {
    if ((is_pinned || !offer.file.is_yanked) && may_replace(package, offer, trial) &&
        meets_specifier(offer.file.version, specifier) != false)
      offers.push_back(&offer);
  }
  // A project that has only ever had prereleases is installed as one.
  const auto is_early = [](const Offer* offer) { return offer->version.is_prerelease(); };
  if (!takes_prereleases && (installed || !std::all_of(offers.begin(), offers.end(), is_early)))
    std::erase_if(offers, is_early);
  if (!installed && !rules.prefers_oldest) std::ranges::reverse(offers);
  if (!installed) return preferred_first(std::move(offers), rules);

  std::vector<Version> versions;
  versions.reserve(offers.size());
  for (const Offer* offer : offers) versions.push_back(offer->version);
  std::vector<const Offer*> ordered;
  for (const size_t position : nearest_first(versions, *installed)) ordered.push_back(offers[position]);
  return preferred_first(std::move(ordered), rules);
}

const Offer* same_release(const Package& package, const Trial& trial) {
  for (const Offer& offer : trial.available().offers_of(package.key)) {
    if (offer.version == Version::parse(package.version) && may_replace(&package, offer, trial))
      return &offer;
  }
  return nullptr;
}

PackageChange change_to(const Offer& offer, const Trial& trial, const Package* user, std::string reason) {
  using Kind = PackageChange::Kind;
  const Package* old = trial.packages().find(offer.file.name);
  const bool follows_user = old == nullptr && trial.packages().conda_side(user) == nullptr;
  return {.kind = old == nullptr                                  ? Kind::add
                  : offer.version == Version::parse(old->version) ? Kind::reinstall
                                                                  : Kind::replace,
          .installer = trial.advisor().installer_for(follows_user ? user : old),
          .name = offer.file.name,
          .old_version = old != nullptr ? old->version : "",
          .file = offer.file,
          .reason = std::move(reason)};
}

}  // namespace stackmend::solve
