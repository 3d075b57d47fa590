// Packages that recorded one file with different contents.
#include <set>

#include "base/format.h"
#include "base/path.h"
#include "diagnose/python/context.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

using Claim = PackageIndex::Claim;

// Packages that clash with each other, directly or through a third.
struct Overlap {
  std::vector<const Package*> packages;
  std::map<std::string, std::vector<Claim>> claims;  // by path
};

// A shared README, `tests` directory or namespace's near-empty __init__.py harms nobody.
bool is_real_clash(const Claim& one, const Claim& other) {
  constexpr uint64_t k_namespace_init_size = 1024;
  constexpr uint64_t k_dummy_size = 64 << 10;
  const std::string& path = one.file->path;
  if (one.package->kind != other.package->kind || one.file->digest == other.file->digest) return false;
  if (is_outside_library(before(before(relative_path(path, one.package->directory), "/"), ".py")))
    return false;
  // Some wheels carry an empty `_foo` extension, only to be tagged for a platform.
  if (file_name(path).starts_with('_') && parent_path(path) == one.package->directory &&
      one.file->size < k_dummy_size)
    return false;
  if (path.ends_with("/__init__.py"))
    return std::max(one.file->size, other.file->size) > k_namespace_init_size;
  return is_library_name(path, Os::macos) || path.ends_with(".pyd") ||
         (path.ends_with(".py") && is_inside(path, one.package->directory));
}

std::vector<Overlap> find_overlaps(const PackageIndex& packages) {
  std::vector<Overlap> overlaps;
  for (const auto& [one, other] : packages.double_claims()) {
    if (!is_real_clash(one, other)) continue;
    const auto has_either = [&first = one, &second = other](const Overlap& each) {
      return includes(each.packages, first.package) || includes(each.packages, second.package);
    };
    const auto found = std::ranges::find_if(overlaps, has_either);
    Overlap& overlap = found != overlaps.end() ? *found : overlaps.emplace_back();
    for (const Claim& claim : {one, other}) {
      add_once(overlap.packages, claim.package);
      overlap.claims[claim.file->path].push_back(claim);
    }
  }
  return overlaps;
}

std::set<std::string_view> words_in_name(const Package& package) {
  const std::vector<std::string_view> words = split(package.key, '-');
  return {words.begin(), words.end()};
}

// As opencv-contrib-python has, beside opencv-python-headless.
bool has_more_features(const Package& one, const Package& other) {
  return std::ranges::any_of(python_facts().fuller_variants, [&](const std::string& word) {
    return words_in_name(one).contains(word) && !words_in_name(other).contains(word);
  });
}

// pip marks what was asked for by name. uv marks every package, so there it is what nothing else requires.
bool is_users_choice(const PackageIndex& packages, const Package& package) {
  const bool is_marked =
      package.installer != "uv" && std::ranges::any_of(package.files, [](const RecordedFile& file) {
        return file.path.ends_with(".dist-info/REQUESTED");
      });
  return is_marked || !packages.is_required_by_another(package);
}

// The user's program runs on the copy that is on disk, so that one gives way only to the user's own choice,
// and never to one with fewer features.
bool is_preferred_over(const PackageIndex& packages, const Package& hidden, const Package& on_disk) {
  if (has_more_features(on_disk, hidden)) return false;
  const bool is_chosen = is_users_choice(packages, hidden);
  if (is_chosen != is_users_choice(packages, on_disk)) return is_chosen;
  return has_more_features(hidden, on_disk) &&
         std::ranges::includes(words_in_name(hidden), words_in_name(on_disk));
}

Remedy keep_alone(const Context& context, const Package& kept, std::vector<const Package*> all) {
  std::erase(all, &kept);
  return context.advisor.keep_only(kept, all);
}

Cause describe(const Context& context, const Overlap& overlap) {
  const PackageIndex& packages = context.packages();
  const auto binary = std::ranges::find_if(overlap.claims, [](const auto& each) {
    return is_library_name(each.first, Os::macos) || each.first.ends_with(".pyd");
  });
  const auto& [path, claims] = binary != overlap.claims.end() ? *binary : *overlap.claims.begin();
  const uint64_t size = context.files().status(path).size;
  const auto same_size = std::find_if(claims.rbegin(), claims.rend(),
                                      [&](const Claim& each) { return each.file->size == size; });
  const Package* writer = (same_size != claims.rend() ? *same_size : claims.front()).package;

  const Package* on_disk = packages.python_side(writer);
  std::vector<const Package*> all = {on_disk};
  Strings labels = {on_disk->label()};
  Strings hidden;
  const Package* kept = on_disk;
  for (const Package* each : overlap.packages) {
    if (each == writer) continue;
    const Package* package = all.emplace_back(packages.python_side(each));
    labels.push_back(package->label());
    hidden.push_back(package->name);
    if (is_preferred_over(packages, *package, *kept)) kept = package;
  }
  const Package* runner_up = kept == on_disk ? all[1] : on_disk;
  // conda's solver allows its packages to overlap, and their makers count on it.
  const bool is_error = binary != overlap.claims.end() && writer->kind == Package::Kind::python &&
                        context.is_in_scope(*on_disk);
  // A program gets on with two builds of one version, until it needs what only the hidden one has.
  const bool suits_program = context.program != nullptr && all[1]->version == on_disk->version;
  const size_t more = overlap.claims.size() - 1;
  Remedy second_choice = keep_alone(context, *runner_up, all);
  second_choice.automatic = false;
  return {
      .finding = {.code = Code::overlapping_packages,
                  .severity = is_error && !suits_program ? Severity::error : Severity::warning,
                  .subject = on_disk->name,
                  .summary = compose("{} {} own {}{}", list_some(labels, labels.size()),
                                     all.size() == 2 ? "both" : "all", relative_path(path, writer->directory),
                                     more > 0 ? " and " + count_of(more, "more file") : ""),
                  .effect =
                      compose("what only {} has is silently gone, and uninstalling either breaks the other",
                              join(hidden, " or ")),
                  .evidence = {{.text = "the copy on disk is that of " + on_disk->name, .path = path}},
                  .remedies = {keep_alone(context, *kept, all), std::move(second_choice)}},
      .key = compose("overlap {} {}", on_disk->key, all[1]->key),
      .rank = Rank::swallowed,
      .user = runner_up,
      .provider = kept};
}

}  // namespace

void check_overlaps(const Context& context, Causes& causes) {
  for (const Overlap& overlap : find_overlaps(context.packages())) {
    Cause cause = describe(context, overlap);
    absorb(cause, causes, [&](const Cause& other) {
      const bool is_theirs = other.provider == cause.provider || other.provider == cause.user;
      return is_theirs && other.finding.code != Code::numpy_abi && !other.is_optional_part;
    });
    causes.push_back(std::move(cause));
  }
}

}  // namespace stackmend::python
