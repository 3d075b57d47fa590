// Two packages that recorded one file with different contents.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/python/context.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

using Claim = PackageIndex::Claim;
using Clashes = std::vector<std::pair<Claim, Claim>>;

// A shared README, `tests` folder or namespace's near-empty __init__.py harms nobody.
bool is_real_clash(const Claim& one, const Claim& other) {
  constexpr uint64_t k_namespace_init_size = 1024;
  constexpr uint64_t k_dummy_size = 64 << 10;
  const std::string& path = one.file->path;
  if (one.package->kind != other.package->kind || one.file->digest == other.file->digest) return false;
  if (is_outside_library(before(before(relative_path(path, one.package->folder), "/"), ".py"))) return false;
  // Some wheels carry an empty `_foo` extension, only to be tagged for a platform.
  if (file_name(path).starts_with('_') && parent_path(path) == one.package->folder &&
      one.file->size < k_dummy_size)
    return false;
  if (path.ends_with("/__init__.py"))
    return std::max(one.file->size, other.file->size) > k_namespace_init_size;
  return is_library_name(path, Os::macos) || path.ends_with(".pyd") ||
         (path.ends_with(".py") && is_inside(path, one.package->folder));
}

Cause describe(const Context& context, const Clashes& clashes) {
  const auto binary = std::find_if(clashes.begin(), clashes.end(), [](auto& clash) {
    return is_library_name(clash.first.file->path, Os::macos);
  });
  auto [winner, loser] = binary != clashes.end() ? *binary : clashes.front();
  const std::string& path = winner.file->path;
  if (context.files().status(path).size == loser.file->size) std::swap(winner, loser);
  const Package& kept = *context.packages().python_side(winner.package);
  const Package& lost = *context.packages().python_side(loser.package);
  // conda's solver allows its packages to overlap, and their makers count on it.
  const bool is_error =
      binary != clashes.end() && winner.package->kind == Package::Kind::python && context.is_in_scope(kept);
  return {
      .finding = {.code = "overlapping-packages",
                  .severity = is_error ? Severity::error : Severity::warning,
                  .subject = kept.name,
                  .summary =
                      compose("{} and {} both own {}{}", kept.label(), lost.label(),
                              relative_path(path, winner.package->folder),
                              clashes.size() > 1 ? " and " + count_of(clashes.size() - 1, "more file") : ""),
                  .effect =
                      compose("what only {} has is silently gone, and uninstalling either breaks the other",
                              lost.name),
                  .evidence = {{.text = "the copy on disk is that of " + kept.name, .path = path}},
                  .remedies = {context.advisor.keep_only(lost, kept), context.advisor.keep_only(kept, lost)}},
      .key = compose("overlap {} {}", kept.key, lost.key),
      .rank = Rank::swallowed,
      .user = &lost,
      .provider = &kept};
}

}  // namespace

void check_overlaps(const Context& context, Causes& causes) {
  std::map<std::pair<const Package*, const Package*>, Clashes> by_pair;
  for (const auto& [one, other] : context.packages().double_claims()) {
    if (is_real_clash(one, other)) by_pair[{one.package, other.package}].emplace_back(one, other);
  }
  for (const auto& [pair, clashes] : by_pair) {
    Cause cause = describe(context, clashes);
    absorb(cause, causes, [&](const Cause& other) {
      const bool is_theirs = other.provider == cause.provider || other.provider == cause.user;
      return is_theirs && other.finding.code != "numpy-abi" && !other.is_optional_part;
    });
    causes.push_back(std::move(cause));
  }
}

}  // namespace stackmend::python
