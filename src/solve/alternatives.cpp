#include "solve/alternatives.h"

#include "base/format.h"
#include "solve/plan_steps.h"

namespace stackmend {
namespace {

Remedy remedy_for(const Catalog& catalog, const std::vector<Wish>& wishes, const Selection& selection,
                  const std::string& change) {
  const Plan plan = plan_steps(catalog.machine, wishes, selection);
  return {.summary = compose("{}: {}", change, list_packages(plan)), .actions = plan.steps};
}

Wish unpinned(Wish wish) {
  wish.requirement.specifier.clear();
  wish.label.clear();
  wish.distribution.clear();
  return wish;
}

// The other releases of a package, those next to the wished one first, and the newer of two as near.
Strings nearest_versions(const Catalog& catalog, const Wish& wish) {
  Strings versions;
  size_t wished = 0;
  for (const ReleaseBuild& candidate : catalog.candidates(wish.name())) {
    add_once(versions, candidate.version.text());
    if (wished == 0 && candidate.is_wished(wish)) wished = versions.size();
  }
  Strings nearest;
  for (size_t step = 0; step < versions.size() && wished > 0; ++step) {
    if (step < wished) add_once(nearest, versions[wished - 1 - step]);
    if (wished - 1 + step < versions.size()) add_once(nearest, versions[wished - 1 + step]);
  }
  return nearest;
}

std::optional<Remedy> move_release(const Catalog& catalog, std::vector<Wish> wishes, size_t index) {
  const Wish original = wishes[index];
  wishes[index] = unpinned(original);
  if (!select_candidates(catalog, wishes)) return std::nullopt;
  for (const std::string& version : nearest_versions(catalog, original)) {
    wishes[index].requirement.specifier = "==" + version;
    if (const std::optional<Selection> selection = select_candidates(catalog, wishes)) {
      return remedy_for(catalog, wishes, *selection, "take the nearest release that fits");
    }
  }
  return std::nullopt;
}

// Moves one wish if that will do, the last first; else the first, with the others free to follow.
std::optional<Remedy> other_releases(const Catalog& catalog, const std::vector<Wish>& wishes) {
  std::vector<Wish> freed = wishes;
  std::optional<size_t> first;
  for (size_t i = wishes.size(); i-- > 0;) {
    const Wish& wish = wishes[i];
    if (wish.package == nullptr || (wish.requirement.specifier.empty() && wish.distribution.empty()))
      continue;
    if (std::optional<Remedy> remedy = move_release(catalog, wishes, i)) return remedy;
    freed[i] = unpinned(wish);
    first = i;
  }
  if (!first) return std::nullopt;
  freed[*first] = wishes[*first];
  return move_release(catalog, freed, *first);
}

std::string language_of(const Selection& selection, const char* name) {
  const ReleaseBuild* language = selection.find(name);
  return language != nullptr ? language->version.text() : "";
}

std::optional<Remedy> other_machine(const Catalog& catalog, const std::vector<Wish>& wishes,
                                    MachineFact fact) {
  if (fact == MachineFact::card || fact == MachineFact::platform) return std::nullopt;
  const std::optional<Selection> selection = select_candidates(catalog, wishes, {fact});
  if (!selection) return std::nullopt;
  const std::string change = fact == MachineFact::driver   ? compose("install driver {} or newer, and then",
                                                                     least_driver(*selection)->text())
                             : fact == MachineFact::python ? "use Python " + language_of(*selection, "python")
                             : fact == MachineFact::ocaml  ? "use OCaml " + language_of(*selection, "ocaml")
                                                           : "use a newer system or a container";
  return remedy_for(catalog, wishes, *selection, change);
}

std::optional<Remedy> on_the_cpu(const Catalog& catalog, std::vector<Wish> wishes) {
  if (catalog.device == PlanDevice::cpu) return std::nullopt;
  const Catalog cpu(catalog.tables, catalog.machine, PlanDevice::cpu);
  std::erase_if(wishes,
                [](const Wish& wish) { return wish.package != nullptr && wish.package->flag("gpu_only"); });
  for (Wish& wish : wishes) {
    wish.label.clear();
    wish.distribution.clear();
  }
  std::optional<Selection> selection = select_candidates(cpu, wishes);
  std::string change = "use the CPU";
  if (!selection && (selection = select_candidates(cpu, wishes, {MachineFact::python}))) {
    change += ", with Python " + language_of(*selection, "python");
  }
  if (!selection || selection->chosen.empty()) return std::nullopt;
  return remedy_for(cpu, wishes, *selection, change);
}

}  // namespace

std::optional<Version> least_driver(const Selection& selection) {
  std::optional<Version> least;
  for (const ReleaseBuild* candidate : selection.chosen) least = std::max(least, candidate->least_driver);
  return least;
}

std::vector<Remedy> find_alternatives(const Catalog& catalog, const std::vector<Wish>& wishes,
                                      std::optional<MachineFact> blamed) {
  std::vector<Remedy> remedies;
  for (const std::optional<Remedy>& remedy :
       {other_releases(catalog, wishes), blamed ? other_machine(catalog, wishes, *blamed) : std::nullopt,
        blamed ? on_the_cpu(catalog, wishes) : std::nullopt}) {
    if (remedy) remedies.push_back(*remedy);
  }
  if (blamed == MachineFact::platform) {
    remedies.push_back(
        {catalog.machine.os == "windows" ? "run it under WSL" : "use a platform that it is published for"});
  }
  if (remedies.empty() && !blamed) remedies.push_back({"give each of them an environment of its own"});
  return remedies;
}

}  // namespace stackmend
