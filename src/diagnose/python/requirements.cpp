// Requirements that the environment does not meet. Where the files show the failure itself, the unmet
// requirement becomes that finding's evidence, and gives its remedy the exact bound.
#include "base/answer_book.h"
#include "base/format.h"
#include "diagnose/python/context.h"
#include "formats/conda_spec.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

struct Unmet {
  const Package* user = nullptr;
  const Package* provider = nullptr;  // null if it is not installed
  std::string name;
  std::string bound;
  std::string record;  // where the requirement stands

  std::string statement() const {
    return compose(
        "{} requires {}{}, {}", user->label(), name, bound,
        provider != nullptr ? "and " + provider->version + " is installed" : "which is not installed");
  }
};

// Its own package manager has chosen the versions, and often knows better than the wheel's metadata.
bool is_managed(const Package* package) {
  return package != nullptr && is_one_of(package->installer, {"conda", "system"});
}

void add_python_requirements(const Context& context, const Package& user, std::vector<Unmet>& unmet) {
  for (const Requirement& requirement : context.packages().requirements_of(user)) {
    const Package* provider = context.packages().find(requirement.key());
    if (is_managed(&user) && (provider == nullptr || is_managed(provider))) continue;
    const bool is_met = provider != nullptr
                            ? meets_specifier(provider->version, requirement.specifier) != false ||
                                  provider->version == "0.0.0"
                            : has_stand_in(context, requirement.key());
    if (!is_met) unmet.push_back({&user, provider, requirement.name, requirement.specifier, user.record});
  }
}

void add_conda_requirements(const Context& context, const Package& record, std::vector<Unmet>& unmet) {
  const PackageIndex& packages = context.packages();
  for (const Strings* lines : {&record.requirements, &record.constraints}) {
    for (const std::string& line : *lines) {
      const CondaSpec spec = parse_conda_spec(line);
      // Virtual packages describe the machine, and conda adds pip and its tools to Python by itself.
      if (spec.name.starts_with("__") || contains(line, "[") ||
          is_one_of(spec.name, {"pip", "setuptools", "wheel"}))
        continue;
      const Package* provider = packages.find_conda(spec.name);
      if (provider != nullptr && provider->superseded)
        provider = provider->twin ? packages.python_side(provider) : nullptr;
      if (provider == nullptr && lines == &record.constraints) continue;
      if (provider == nullptr) provider = packages.find(normal_package_name(spec.name));
      if (provider != nullptr && meets_conda_bound(provider->version, spec.version) != false) continue;
      const bool is_exact = !spec.version.empty() && is_digit(spec.version[0]);
      unmet.push_back({packages.python_side(&record), packages.python_side(provider), spec.name,
                       (is_exact ? "==" : "") + spec.version, record.record});
    }
  }
}

// The bounds of all the users that are not content. Pins and alternatives cannot be joined, so there the
// first counts.
std::string joint_bound(const std::vector<Unmet>& group) {
  Strings clauses;
  for (const Unmet& each : group) {
    if (contains(each.bound, "==") || contains(each.bound, "|")) return group.front().bound;
    for (const std::string_view clause : split(each.bound, ',')) {
      if (!clause.empty()) add_once(clauses, clause);
    }
  }
  return join(clauses, ",");
}

Remedy remedy_for(const Context& context, const std::vector<Unmet>& group) {
  const Unmet& first = group.front();
  const std::string bound = joint_bound(group);
  const std::string summary = compose("install {}{}, as {} requires", first.name, bound, first.user->name);
  return first.provider != nullptr ? context.advisor.change(*first.provider, bound, summary)
                                   : context.advisor.install(first.user, first.name + bound, summary);
}

// conda's bounds are on its own builds, which the history does not know.
void add_needs(const std::vector<Unmet>& group, Fault& fault) {
  for (const Unmet& each : group) {
    if (each.record.ends_with(".json")) continue;
    fault.needs.push_back({.kind = ApiNeed::Kind::version,
                           .user = each.user->key,
                           .provider = normal_package_name(each.name),
                           .specifier = each.bound});
  }
}

bool explains(const Unmet& unmet, const Cause& cause) {
  if (cause.is_damage || cause.finding.code == Code::overlapping_packages) return false;
  if (unmet.provider != nullptr) return cause.provider == unmet.provider;
  const std::string key = normal_package_name(unmet.name);
  if (includes(cause.wanted_packages, key)) return true;
  if (cause.finding.code != Code::library_not_found || cause.wanted_packages.empty()) return false;
  // libcudnn comes in nvidia-cudnn-cu12, and libtiff in libtiff.
  const std::string_view stem =
      before(before(std::string_view(cause.wanted_packages.front())
                        .substr(cause.wanted_packages.front().starts_with("lib") ? 3 : 0),
                    "_"),
             "-");
  return (stem.size() > 2 && contains(key, stem)) ||
         (cause.user == unmet.user && unmet.record.ends_with(".json"));
}

// Whether the user's source imports the package anywhere, also in a function.
bool is_imported_by(const Context& context, const Unmet& unmet) {
  const std::string module = module_for_package(normal_package_name(unmet.name));
  const auto imports_it = [&](const RecordedFile& file) {
    const std::string source = file.path.ends_with(".py") ? context.files().read(file.path).value_or("") : "";
    return contains_word(source, "import " + module) || contains_word(source, "from " + module);
  };
  return ask_if(context.files(), unmet.user->record, {"imports", module},
                [&] { return std::ranges::any_of(unmet.user->files, imports_it); });
}

Cause describe(const Context& context, const std::vector<Unmet>& group) {
  const Unmet& first = group.front();
  const bool is_reached = std::any_of(group.begin(), group.end(), [&](const Unmet& each) {
    return context.is_in_scope(*each.user) &&
           (each.provider == nullptr ? context.simulation.covers_everything() && is_imported_by(context, each)
                                     : context.is_in_scope(*each.provider));
  });
  Cause cause{
      .finding = {.code = Code::requirement_conflict,
                  .severity = is_reached ? Severity::error : Severity::warning,
                  .confidence = Confidence::likely,
                  .subject = first.name,
                  .summary = first.statement(),
                  .effect = compose("{} may refuse to import, or fail in a later call", first.user->name),
                  .remedies = {remedy_for(context, group)}},
      .key = "requirement " + first.name,
      .rank = first.provider != nullptr ? Rank::broken_bound : Rank::metadata,
      .user = first.user,
      .provider = first.provider,
      .symptom = first.statement()};
  for (const Unmet& each : group)
    cause.finding.evidence.push_back(
        {.text = compose("requires {}{}", each.name, each.bound), .path = each.record});
  add_needs(group, cause.finding.fault);
  return cause;
}

void add_as_evidence(const Context& context, std::vector<Unmet>& group, Cause& cause) {
  std::stable_partition(group.begin(), group.end(),
                        [&](const Unmet& each) { return each.user == cause.user; });
  Finding& finding = cause.finding;
  finding.evidence.push_back({group.front().statement()});
  if (context.simulation.covers_everything()) {
    finding.severity = Severity::error;
    cause.is_optional_part = false;
  }
  // The bound replaces a remedy that could only guess a direction, but not one that the binaries show.
  const bool is_shown = is_one_of(finding.code, {Code::numpy_abi, Code::library_shadowed});
  const auto guesses = [&](const Remedy& remedy) {
    const auto* install =
        remedy.actions.empty() ? nullptr : std::get_if<InstallPackages>(&remedy.actions.front());
    const std::optional<Requirement> guess =
        parse_requirement(install != nullptr ? install->requirements.front() : "");
    return remedy.needs_search || (guess && guess->key() == normal_package_name(group.front().name));
  };
  if (!is_shown) std::erase_if(finding.remedies, guesses);
  if (!is_shown || !finding.fault.needs.empty()) add_needs(group, finding.fault);
  finding.remedies.insert(is_shown ? finding.remedies.end() : finding.remedies.begin(),
                          remedy_for(context, group));
}

void check_python_version(const Context& context, const Package& package, Causes& causes) {
  const auto is_explained = [&](const Cause& other) {
    return other.provider == &package && other.finding.code == Code::python_abi;
  };
  if (is_managed(&package) || context.packages().python_meets(package.requires_python) != false ||
      std::any_of(causes.begin(), causes.end(), is_explained))
    return;
  const std::string& python = context.world.environment.interpreter.version.text();
  causes.push_back(
      {.finding = {.code = Code::requirement_conflict,
                   .severity = context.is_in_scope(package) ? Severity::error : Severity::warning,
                   .confidence = Confidence::likely,
                   .subject = package.name,
                   .summary = compose("{} requires Python {}, and this is {}", package.label(),
                                      package.requires_python, python),
                   .evidence = {{.text = "Requires-Python: " + package.requires_python,
                                 .path = package.record}},
                   .remedies = {context.advisor.change(
                       package, "!=" + package.version,
                       compose("install a version of {} for Python {}", package.name, python))}},
       .key = "python " + package.key,
       .rank = Rank::metadata,
       .provider = &package});
}

}  // namespace

bool has_stand_in(const Context& context, const std::string& key) {
  const std::vector<Package>& all = context.packages().packages();
  const Module& module = context.world.finder.find(module_for_package(key));
  return context.packages().find_conda(key) != nullptr ||
         (module.exists() && module.kind != Module::Kind::namespace_package) ||
         std::any_of(all.begin(), all.end(), [&](const Package& each) {
           return each.key == key + "-binary" || each.key == key + "-cpu";
         });
}

void check_requirements(const Context& context, Causes& causes) {
  std::vector<Unmet> unmet;
  for (const Package& package : context.packages().packages()) {
    if (package.superseded) continue;
    if (package.kind == Package::Kind::conda) {
      add_conda_requirements(context, package, unmet);
    } else if (context.packages().find(package.key) == &package) {
      add_python_requirements(context, package, unmet);
      check_python_version(context, package, causes);
    }
  }
  std::map<std::string, std::vector<Unmet>> by_provider;
  for (Unmet& each : unmet)
    by_provider[each.provider != nullptr ? each.provider->key : normal_package_name(each.name)].push_back(
        std::move(each));

  std::stable_sort(causes.begin(), causes.end(), outranks);
  for (auto& [key, group] : by_provider) {
    const auto shown = std::find_if(causes.begin(), causes.end(), [&all = group](const Cause& cause) {
      return std::any_of(all.begin(), all.end(), [&](const Unmet& each) { return explains(each, cause); });
    });
    if (shown == causes.end()) {
      causes.push_back(describe(context, group));
      continue;
    }
    add_as_evidence(context, group, *shown);
  }
}

}  // namespace stackmend::python
