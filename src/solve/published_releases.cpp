#include "solve/published_releases.h"

#include "base/format.h"
#include "solve/objections.h"
#include "solve/repair/release_shelf.h"

namespace stackmend {
namespace {

WheelPlatform wheel_platform_of(const PlanMachine& machine) {
  return {machine.os, machine.architecture, machine.os == "linux" ? machine.glibc : machine.os_version};
}

Strings published_names_of(const Wish& wish) {
  if (wish.package != nullptr)
    return wish.package->text("kind").empty() ? distributions_of(*wish.package) : Strings();
  const bool is_from_index = !wish.requirement.name.empty() && wish.requirement.url.empty();
  return is_from_index ? Strings{wish.requirement.key()} : Strings();
}

// "linux_x86_64 and win_amd64", or "cp310 and cp311" where only the Python is in the way.
std::string builds_of(const std::vector<ReleaseFile>& files, const Wish& wish,
                      const WheelPlatform& platform) {
  Strings platforms;
  Strings pythons;
  for (const ReleaseFile& file : files) {
    if (meets_specifier(file.version, wish.requirement.specifier) == false) continue;
    const std::optional<WheelName> wheel = parse_wheel_name(file.file_name);
    if (wheel && !wheel_fit(*wheel, {platform})) {
      add_once(platforms, wheel->platforms.back());
    } else if (wheel && wheel->abis.front() != "none") {
      add_once(pythons, wheel->pythons.front());
    } else if (!file.requires_python.empty()) {
      add_once(pythons, "Python " + file.requires_python);
    }
  }
  return list_some(pythons.empty() ? platforms : pythons, 6);
}

// The requirement of a release that a planned package does not meet. Empty if there is none.
std::string clash_with(const Plan& plan, const CoreMetadata& metadata) {
  for (const std::string& line : metadata.requirements) {
    const std::optional<Requirement> requirement = parse_requirement(line);
    if (!requirement || !requirement->marker.empty()) continue;
    for (const PlannedPackage& package : plan.packages) {
      if (package.name == requirement->key() &&
          meets_specifier(package.version, requirement->specifier) == false)
        return compose("{} {} requires {}, and the plan has {}", metadata.name, metadata.version, line,
                       package.version);
    }
  }
  return "";
}

struct WishVerdict {
  std::optional<PlannedPackage> package;
  std::string clash;
  bool is_known = true;
};

WishVerdict newest_fitting(const solve::ReleaseShelf& shelf, const Wish& wish, const Plan& plan) {
  constexpr size_t k_most_looks = 40;
  const std::string key = wish.requirement.key();
  const std::string& specifier = wish.requirement.specifier;
  std::vector<solve::Offer> offers = shelf.offers_of(key);
  std::erase_if(offers, [&](const solve::Offer& offer) {
    return meets_specifier(offer.file.version, specifier) == false ||
           (offer.file.is_yanked && !specifier.starts_with("=="));
  });
  std::reverse(offers.begin(), offers.end());
  std::stable_partition(offers.begin(), offers.end(),
                        [](const auto& offer) { return !offer.version.is_prerelease(); });
  WishVerdict verdict{.is_known = offers.size() <= k_most_looks};
  offers.resize(std::min(offers.size(), k_most_looks));
  for (const solve::Offer& offer : offers) {
    const CoreMetadata* metadata = nullptr;
    if (!shelf.attempt(key, [&] { metadata = &shelf.metadata_of(offer.file); })) return {.is_known = false};
    if (!shelf.takes_this_python(metadata->requires_python)) continue;
    const std::string clash = clash_with(plan, *metadata);
    if (verdict.clash.empty()) verdict.clash = clash;
    if (!clash.empty()) continue;
    using Source = PlannedPackage::Source;
    return {PlannedPackage{key, offer.file.version, offer.is_wheel() ? Source::wheel : Source::source}};
  }
  return verdict;
}

Finding refuse_wish(const Wish& wish, const std::string& clash, const std::string& builds) {
  if (!clash.empty()) {
    return {.code = Code::requirement_conflict,
            .subject = wish.name(),
            .summary = compose("no release of {} goes with the rest of the plan", wish.text),
            .evidence = {{clash}},
            .remedies = {{"plan for a version of that package which it accepts"}}};
  }
  return {.code = Code::no_wheel,
          .subject = wish.name(),
          .summary = compose("no release of {} was found for this Python and platform{}", wish.text,
                             builds.empty() ? "" : "; it is published for " + builds),
          .remedies = {{"ask for another release, or use a Python and platform that it is published for"}}};
}

// Where a release would fit but for a rule, that is the cause.
void name_the_rules(const RepairSources& sources, const Wish& wish, const Plan& plan, Finding& refusal) {
  for (const Rule& rule : wish.rules) refusal.evidence.push_back(evidence_of(rule));
  const solve::ReleaseShelf free(sources, solve::ReleaseShelf::Limits::lifted);
  const std::optional<PlannedPackage> fitting = newest_fitting(free, wish, plan).package;
  if (!fitting) return;
  for (const solve::Offer& offer : free.offers_of(fitting->name)) {
    std::optional<Rule> rule;
    if (offer.file.version == fitting->version)
      free.attempt(fitting->name, [&] { rule = free.objection(offer.file); });
    if (!rule) continue;
    refusal.summary = compose("{} {} would fit, but {}", fitting->name, fitting->version, rule->text());
    refusal.remedies = {{"settle that, and plan again"}};
  }
}

}  // namespace

void list_available(const ReleaseSource& releases, const InstallRules& rules, const std::vector<Wish>& wishes,
                    PlanMachine& machine) {
  // The plan may yet choose another Python.
  const WheelTarget target{wheel_platform_of(machine)};
  for (const Wish& wish : wishes) {
    for (const std::string& name : published_names_of(wish)) {
      if (rules.direct_sources.contains(name) || unread_setting_for(rules, name)) continue;
      try {
        for (const ReleaseFile& file : releases.files_of(name)) {
          const std::optional<WheelName> wheel = parse_wheel_name(file.file_name);
          const bool is_usable = !file.is_yanked && (!wheel || wheel_fit(*wheel, target));
          // The name is known even if the rules leave no release of it.
          if (is_usable) machine.available[name];
          if (wish.package != nullptr && (file.too_new_for || format_against(rules, name, wheel.has_value())))
            continue;
          if (is_usable || wish.package == nullptr)
            add_once(machine.available[name], before(file.version, "+"));
        }
      } catch (const FetchError& error) {
        machine.gpu.unknown.push_back({"which releases of " + name + " the index has", error.what()});
      }
    }
  }
  for (const std::string& complaint : releases.complaints())
    machine.gpu.unknown.push_back({"the releases of an index", complaint});
}

void judge_unlisted_wishes(const ReleaseSource& releases, const InstallRules& rules,
                           const std::vector<Wish>& wishes, const PlanMachine& machine, Plan& plan) {
  const RepairSources sources{
      releases, {wheel_platform_of(machine), plan.python ? plan.python : machine.python}, rules};
  const solve::ReleaseShelf shelf(sources);
  for (const Wish& wish : wishes) {
    const Strings names = wish.package == nullptr ? published_names_of(wish) : Strings();
    if (!plan.feasible || names.empty() || !machine.available.contains(names.front())) continue;
    const WishVerdict verdict = newest_fitting(shelf, wish, plan);
    if (verdict.package) {
      plan.packages.push_back(*verdict.package);
    } else if (!verdict.is_known) {
      plan.report.unknown.push_back(
          {wish.text, "not all of its releases were read, so it is left to the installer"});
    } else {
      const std::string builds = builds_of(releases.files_of(names.front()), wish, sources.wheels.platform);
      Finding refusal = refuse_wish(wish, verdict.clash, builds);
      name_the_rules(sources, wish, plan, refusal);
      plan = {
          .report = {.command = "plan", .findings = {std::move(refusal)}, .unknown = plan.report.unknown}};
    }
  }
  for (const Finding& obstacle : shelf.obstacles())
    plan.report.unknown.push_back({"the releases of " + obstacle.subject, obstacle.summary});
}

}  // namespace stackmend
