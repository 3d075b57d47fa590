#include "solve/published_releases.h"

#include "base/format.h"
#include "solve/objections.h"
#include "solve/repair/available_releases.h"

namespace stackmend {
namespace {

Strings published_names_of(const PackageRequest& request) {
  if (request.package != nullptr)
    return request.package->kind.empty() ? distributions_of(*request.package) : Strings();
  const bool is_from_index = !request.requirement.name.empty() && request.requirement.url.empty();
  return is_from_index ? Strings{request.requirement.key()} : Strings();
}

// "linux_x86_64 and win_amd64", or "cp310 and cp311" where only the Python is in the way.
std::string builds_of(const std::vector<ReleaseFile>& files, const PackageRequest& request,
                      const Platform& platform) {
  Strings platforms;
  Strings pythons;
  for (const ReleaseFile& file : files) {
    if (meets_specifier(file.version, request.requirement.specifier) == false) continue;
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

struct FittingRelease {
  std::optional<PlannedPackage> package;
  std::string clash;
  bool is_known = true;
};

FittingRelease newest_fitting(const solve::AvailableReleases& available, const PackageRequest& request,
                              const Plan& plan) {
  constexpr size_t k_most_looks = 40;
  const std::string key = request.requirement.key();
  const std::string& specifier = request.requirement.specifier;
  std::vector<solve::Offer> offers = available.offers_of(key);
  std::erase_if(offers, [&](const solve::Offer& offer) {
    return meets_specifier(offer.file.version, specifier) == false ||
           (offer.file.is_yanked && !specifier.starts_with("=="));
  });
  std::reverse(offers.begin(), offers.end());
  std::stable_partition(offers.begin(), offers.end(),
                        [](const auto& offer) { return !offer.version.is_prerelease(); });
  FittingRelease verdict{.is_known = offers.size() <= k_most_looks};
  offers.resize(std::min(offers.size(), k_most_looks));
  for (const solve::Offer& offer : offers) {
    const CoreMetadata* metadata = nullptr;
    if (!available.attempt(key, [&] { metadata = &available.metadata_of(offer.file); }))
      return {.is_known = false};
    if (!available.takes_this_python(metadata->requires_python)) continue;
    const std::string clash = clash_with(plan, *metadata);
    if (verdict.clash.empty()) verdict.clash = clash;
    if (!clash.empty()) continue;
    using Source = PlannedPackage::Source;
    return {PlannedPackage{key, offer.file.version, offer.is_wheel() ? Source::wheel : Source::source}};
  }
  return verdict;
}

Finding refuse_request(const PackageRequest& request, const std::string& clash, const std::string& builds) {
  if (!clash.empty()) {
    return {.code = Code::requirement_conflict,
            .subject = request.name(),
            .summary = compose("no version of {} goes with the rest of the plan", request.text),
            .evidence = {{clash}},
            .remedies = {{"plan for a version of that package which it accepts"}}};
  }
  return {.code = Code::no_wheel,
          .subject = request.name(),
          .summary = compose("no version of {} was found for this Python and platform{}", request.text,
                             builds.empty() ? "" : "; it is published for " + builds),
          .remedies = {{"ask for another version, or use a Python and platform that it is published for"}}};
}

// Where a release would fit but for a rule, that is the cause.
void name_the_rules(const RepairSources& sources, const PackageRequest& request, const Plan& plan,
                    Finding& refusal) {
  for (const Rule& rule : request.rules) refusal.evidence.push_back(evidence_of(rule));
  const solve::AvailableReleases free(sources, solve::AvailableReleases::Limits::lifted);
  const std::optional<PlannedPackage> fitting = newest_fitting(free, request, plan).package;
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

void list_available(const ReleaseSource& releases, const InstallRules& rules,
                    const std::vector<PackageRequest>& requests, PlanMachine& machine) {
  // The plan may yet choose another Python.
  const WheelTarget target{machine};
  for (const PackageRequest& request : requests) {
    for (const std::string& name : published_names_of(request)) {
      if (rules.direct_sources.contains(name) || unread_setting_for(rules, name)) continue;
      try {
        for (const ReleaseFile& file : releases.files_of(name)) {
          const std::optional<WheelName> wheel = parse_wheel_name(file.file_name);
          const bool is_usable = !file.is_yanked && (!wheel || wheel_fit(*wheel, target));
          // The name is known even if the rules leave no release of it.
          if (is_usable) machine.available[name];
          if (request.package != nullptr &&
              (file.too_new_for || format_against(rules, name, wheel.has_value())))
            continue;
          if (is_usable || request.package == nullptr)
            add_once(machine.available[name], before(file.version, "+"));
        }
      } catch (const FetchError& error) {
        machine.gpu.unknown.push_back({"which versions of " + name + " the index has", error.what()});
      }
    }
  }
  for (const std::string& complaint : releases.complaints())
    machine.gpu.unknown.push_back({"the versions of an index", complaint});
}

void judge_unlisted_requests(const ReleaseSource& releases, const InstallRules& rules,
                             const std::vector<PackageRequest>& requests, const PlanMachine& machine,
                             Plan& plan) {
  const RepairSources sources{releases, {machine, plan.python ? plan.python : machine.python}, rules};
  const solve::AvailableReleases available(sources);
  for (const PackageRequest& request : requests) {
    const Strings names = request.package == nullptr ? published_names_of(request) : Strings();
    if (!plan.feasible || names.empty() || !machine.available.contains(names.front())) continue;
    const FittingRelease verdict = newest_fitting(available, request, plan);
    if (verdict.package) {
      plan.packages.push_back(*verdict.package);
    } else if (!verdict.is_known) {
      plan.report.unknown.push_back(
          {request.text, "not all of its versions were read, so it is left to the installer"});
    } else {
      const std::string builds =
          builds_of(releases.files_of(names.front()), request, sources.wheels.platform);
      Finding refusal = refuse_request(request, verdict.clash, builds);
      name_the_rules(sources, request, plan, refusal);
      plan = {
          .report = {.command = "plan", .findings = {std::move(refusal)}, .unknown = plan.report.unknown}};
    }
  }
  for (const Finding& obstacle : available.obstacles())
    plan.report.unknown.push_back({"the versions of " + obstacle.subject, obstacle.summary});
}

}  // namespace stackmend
