#include "solve/alternatives.h"

#include "base/format.h"
#include "solve/plan_steps.h"

namespace stackmend {
namespace {

Remedy remedy_for(const Catalog& catalog, const std::vector<PackageRequest>& requests,
                  const Selection& selection, const std::string& change) {
  const Plan plan = plan_steps(catalog.machine, requests, selection);
  return {.summary = compose("{}: {}", change, list_packages(plan)), .actions = plan.steps};
}

PackageRequest unpinned(PackageRequest request) {
  request.requirement.specifier.clear();
  request.label.clear();
  request.distribution.clear();
  return request;
}

// The other releases of a package, those next to the requested one first, and the newer of two as near.
Strings nearest_versions(const Catalog& catalog, const PackageRequest& request) {
  Strings versions;
  size_t requested = 0;
  for (const ReleaseBuild& candidate : catalog.candidates(request.name())) {
    add_once(versions, candidate.version.text());
    if (requested == 0 && candidate.is_requested(request)) requested = versions.size();
  }
  Strings nearest;
  for (size_t step = 0; step < versions.size() && requested > 0; ++step) {
    if (step < requested) add_once(nearest, versions[requested - 1 - step]);
    if (requested - 1 + step < versions.size()) add_once(nearest, versions[requested - 1 + step]);
  }
  return nearest;
}

std::optional<Remedy> move_release(const Catalog& catalog, std::vector<PackageRequest> requests,
                                   size_t index) {
  const PackageRequest original = requests[index];
  requests[index] = unpinned(original);
  if (!select_candidates(catalog, requests)) return std::nullopt;
  for (const std::string& version : nearest_versions(catalog, original)) {
    requests[index].requirement.specifier = "==" + version;
    if (const std::optional<Selection> selection = select_candidates(catalog, requests)) {
      return remedy_for(catalog, requests, *selection, "take the nearest version that fits");
    }
  }
  return std::nullopt;
}

// Moves one request if that will do, the last first; else the first, with the others free to follow.
std::optional<Remedy> other_releases(const Catalog& catalog, const std::vector<PackageRequest>& requests) {
  std::vector<PackageRequest> freed = requests;
  std::optional<size_t> first;
  for (size_t i = requests.size(); i-- > 0;) {
    const PackageRequest& request = requests[i];
    if (request.package == nullptr || (request.requirement.specifier.empty() && request.distribution.empty()))
      continue;
    if (std::optional<Remedy> remedy = move_release(catalog, requests, i)) return remedy;
    freed[i] = unpinned(request);
    first = i;
  }
  if (!first) return std::nullopt;
  freed[*first] = requests[*first];
  return move_release(catalog, freed, *first);
}

std::string language_of(const Selection& selection, const char* name) {
  const ReleaseBuild* language = selection.find(name);
  return language != nullptr ? language->version.text() : "";
}

std::optional<Remedy> other_machine(const Catalog& catalog, const std::vector<PackageRequest>& requests,
                                    MachineFact fact) {
  if (fact == MachineFact::gpu || fact == MachineFact::platform) return std::nullopt;
  const std::optional<Selection> selection = select_candidates(catalog, requests, {fact});
  if (!selection) return std::nullopt;
  const std::string change = fact == MachineFact::driver   ? compose("install driver {} or newer, and then",
                                                                     least_driver(*selection)->text())
                             : fact == MachineFact::python ? "use Python " + language_of(*selection, "python")
                             : fact == MachineFact::ocaml  ? "use OCaml " + language_of(*selection, "ocaml")
                                                           : "use a newer system or a container";
  return remedy_for(catalog, requests, *selection, change);
}

// A companion that the GPU cannot run need not cost the GPU.
std::optional<Remedy> without_companions(const Catalog& catalog, std::vector<PackageRequest> requests) {
  Strings dropped;
  std::erase_if(requests, [&](const PackageRequest& request) {
    const bool is_unfit = request.package != nullptr && !request.package->follows.empty() &&
                          !select_candidates(catalog, {unpinned(request)});
    if (is_unfit) dropped.push_back(request.name());
    return is_unfit;
  });
  const std::optional<Selection> selection =
      dropped.empty() ? std::nullopt : select_candidates(catalog, requests);
  if (!selection || selection->chosen.empty()) return std::nullopt;
  return remedy_for(catalog, requests, *selection, "leave out " + list_some(dropped));
}

std::optional<Remedy> on_the_cpu(const Catalog& catalog, std::vector<PackageRequest> requests) {
  if (catalog.device == PlanDevice::cpu) return std::nullopt;
  const Catalog cpu(catalog.tables, catalog.machine, PlanDevice::cpu);
  std::erase_if(requests, [](const PackageRequest& request) {
    return request.package != nullptr && request.package->gpu_only;
  });
  for (PackageRequest& request : requests) {
    request.label.clear();
    request.distribution.clear();
  }
  std::optional<Selection> selection = select_candidates(cpu, requests);
  std::string change = "use the CPU";
  if (!selection && (selection = select_candidates(cpu, requests, {MachineFact::python}))) {
    change += ", with Python " + language_of(*selection, "python");
  }
  if (!selection || selection->chosen.empty()) return std::nullopt;
  return remedy_for(cpu, requests, *selection, change);
}

}  // namespace

std::optional<Version> least_driver(const Selection& selection) {
  std::optional<Version> least;
  for (const ReleaseBuild* candidate : selection.chosen) least = std::max(least, candidate->least_driver);
  return least;
}

std::vector<Remedy> find_alternatives(const Catalog& catalog, const std::vector<PackageRequest>& requests,
                                      std::optional<MachineFact> blamed) {
  std::vector<Remedy> remedies;
  for (const std::optional<Remedy>& remedy :
       {other_releases(catalog, requests), blamed ? other_machine(catalog, requests, *blamed) : std::nullopt,
        blamed ? without_companions(catalog, requests) : std::nullopt,
        blamed ? on_the_cpu(catalog, requests) : std::nullopt}) {
    if (remedy) remedies.push_back(*remedy);
  }
  if (blamed == MachineFact::platform) {
    remedies.push_back(
        {catalog.machine.os == Os::windows ? "run it under WSL" : "use a platform that it is published for"});
  }
  if (remedies.empty() && !blamed) remedies.push_back({"give each of them an environment of its own"});
  return remedies;
}

}  // namespace stackmend
