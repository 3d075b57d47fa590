#include "solve/refusal.h"

#include "base/format.h"
#include "solve/alternatives.h"

namespace stackmend {
namespace {

const std::set<MachineFact> k_all_facts = {MachineFact::card,  MachineFact::platform, MachineFact::os_version,
                                           MachineFact::ocaml, MachineFact::python,   MachineFact::driver};

std::string list_wishes(const std::vector<Wish>& wishes) {
  Strings texts;
  for (const Wish& wish : wishes) texts.push_back(wish.text);
  return list_some(texts, 4);
}

// The fewest wishes that still cannot be met.
std::vector<Wish> fewest_wishes(const Catalog& catalog, std::vector<Wish> wishes,
                                const std::set<MachineFact>& ignored) {
  for (size_t i = wishes.size(); i-- > 0;) {
    std::vector<Wish> fewer = wishes;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (!select_candidates(catalog, fewer, ignored)) wishes = std::move(fewer);
  }
  return wishes;
}

const ReleaseBuild* newest_wished(const Catalog& catalog, const Wish& wish) {
  if (wish.package == nullptr) return nullptr;
  for (const ReleaseBuild& candidate : catalog.candidates(wish.name())) {
    if (candidate.is_wished(wish)) return &candidate;
  }
  return nullptr;
}

Finding conflict(const Catalog& catalog, const std::vector<Wish>& all) {
  const std::vector<Wish> wishes = fewest_wishes(catalog, all, k_all_facts);
  Finding finding{.code = Code::requirement_conflict,
                  .subject = wishes.front().name(),
                  .summary = compose("{} cannot be installed together", list_wishes(wishes))};
  for (const Wish& wish : wishes) {
    const ReleaseBuild* candidate = newest_wished(catalog, wish);
    if (candidate == nullptr) continue;
    Strings bounds = candidate->all("also");
    for (const auto* requirements : {&candidate->needs, &candidate->limits}) {
      for (const Requirement& each : *requirements) bounds.push_back(each.name + each.specifier);
    }
    if (!bounds.empty())
      finding.evidence.push_back({compose("{} needs {}", candidate->title(), list_some(bounds, 5))});
    if (!candidate->is_confirmed()) finding.confidence = Confidence::likely;
  }
  return finding;
}

// Follows a selection that only ignoring `fact` made possible, from a wish to where the fact stops it.
class Chain {
 public:
  Chain(const Catalog& catalog, const std::vector<Wish>& wishes, const Selection& selection, MachineFact fact)
      : m_catalog(catalog), m_wishes(wishes), m_selection(selection), m_fact(fact) {}

  void write(Finding& finding) const {
    std::vector<const ReleaseBuild*> shortest;
    for (const ReleaseBuild* candidate : m_selection.chosen) {
      if (!candidate->obstacles.contains(m_fact)) continue;
      const std::vector<const ReleaseBuild*> path = path_to(candidate);
      if (shortest.empty() || path.size() < shortest.size()) shortest = path;
    }
    for (size_t i = 0; i < shortest.size(); ++i) {
      if (!shortest[i]->is_confirmed()) finding.confidence = Confidence::likely;
      if (i + 1 == shortest.size()) {
        finding.evidence.push_back({shortest[i]->obstacles.at(m_fact)});
      } else {
        const Requirement& need = *need_of(*shortest[i], *shortest[i + 1]);
        finding.evidence.push_back(
            {compose("{} needs {}{}", shortest[i]->title(), need.name, need.specifier)});
      }
    }
    if (!shortest.empty()) say_why_no_newer(*shortest.front(), finding);
  }

 private:
  static const Requirement* need_of(const ReleaseBuild& needer, const ReleaseBuild& needed) {
    for (const Requirement& need : needer.needs) {
      if (need.name == needed.name()) return &need;
    }
    return nullptr;
  }

  const Wish* wish_for(const ReleaseBuild& candidate) const {
    for (const Wish& wish : m_wishes) {
      if (wish.package == candidate.package) return &wish;
    }
    return nullptr;
  }

  bool forces_the_obstacle(const Requirement& need) const {
    const std::vector<ReleaseBuild>& all = m_catalog.candidates(need.name);
    return std::none_of(all.begin(), all.end(), [&](const ReleaseBuild& each) {
      return meets(each, need) && !each.obstacles.contains(m_fact);
    });
  }

  std::vector<const ReleaseBuild*> path_to(const ReleaseBuild* candidate) const {
    std::vector<const ReleaseBuild*> path = {candidate};
    while (wish_for(*path.front()) == nullptr) {
      const ReleaseBuild* needer = nullptr;
      for (const ReleaseBuild* each : m_selection.chosen) {
        const Requirement* need = includes(path, each) ? nullptr : need_of(*each, *path.front());
        if (need != nullptr && (needer == nullptr || forces_the_obstacle(*need))) needer = each;
      }
      if (needer == nullptr) break;
      path.insert(path.begin(), needer);
    }
    return path;
  }

  void say_why_no_newer(const ReleaseBuild& first, Finding& finding) const {
    const Wish* wish = wish_for(first);
    const ReleaseBuild* newest = wish != nullptr ? newest_wished(m_catalog, *wish) : nullptr;
    if (newest == nullptr || newest->version == first.version || newest->obstacles.empty()) return;
    const auto is_open = [&](const ReleaseBuild& each) {
      return each.is_wished(*wish) && each.obstacles.empty();
    };
    if (std::ranges::any_of(m_catalog.candidates(wish->name()), is_open)) return;
    finding.evidence.push_back({"newer releases are no way out: " + newest->obstacles.begin()->second});
  }

  const Catalog& m_catalog;
  const std::vector<Wish>& m_wishes;
  const Selection& m_selection;
  MachineFact m_fact;
};

void describe_cards(const Catalog& catalog, Finding& finding) {
  for (const GpuCard& card : catalog.machine.gpu.cards) {
    if (!card.capability) continue;
    if (!card.capability_confirmed) finding.confidence = Confidence::likely;
    if (const CudaRelease* last = catalog.cuda.last_for_card(*card.capability)) {
      finding.evidence.push_back(
          {compose("CUDA {} is the last toolkit for compute capability {}: CUDA {} dropped it",
                   last->version.text(), card.capability->text(), (last + 1)->version.text())});
    }
  }
}

Finding blame(const Catalog& catalog, const std::vector<Wish>& wishes, MachineFact fact) {
  const std::string wished = list_wishes(wishes) + (wishes.size() > 1 ? " together" : "");
  const PlanMachine& machine = catalog.machine;
  switch (fact) {
    case MachineFact::card: {
      Strings cards;
      for (const GpuCard& card : machine.gpu.cards) add_once(cards, card.label());
      return {.code = Code::gpu_arch_unsupported,
              .summary = compose("no build of {} runs on {}", wished, list_some(cards))};
    }
    case MachineFact::driver:
      return {.code = Code::driver_too_old,
              .summary = compose("driver {} is too old for {}", machine.gpu.driver_version->text(), wished)};
    case MachineFact::os_version:
      return {.code = Code::os_too_old, .summary = compose("this system is too old for {}", wished)};
    case MachineFact::ocaml:
      return {.code = Code::requirement_conflict,
              .summary = compose("{} cannot be built with OCaml {}", wished, machine.ocaml->text())};
    case MachineFact::python:
      return {.code = Code::no_wheel,
              .summary = compose("no build of {} that fits is published for Python {}", wished,
                                 machine.python->text())};
    case MachineFact::platform:
      break;
  }
  const bool for_gpu = catalog.device != PlanDevice::cpu;
  return {.code = Code::no_wheel,
          .summary = compose("no {}build of {} is published for {}", for_gpu ? "GPU " : "", wished,
                             machine.platform())};
}

}  // namespace

Finding explain_refusal(const Catalog& catalog, const std::vector<Wish>& wishes) {
  std::set<MachineFact> ignored = k_all_facts;
  if (!select_candidates(catalog, wishes, ignored)) {
    Finding finding = conflict(catalog, wishes);
    finding.remedies = find_alternatives(catalog, wishes, std::nullopt);
    return finding;
  }
  // The facts come back one by one, so the blame falls on the easiest change that would do.
  MachineFact fact = MachineFact::driver;
  for (const MachineFact each : k_all_facts) {
    ignored.erase(fact = each);
    if (!select_candidates(catalog, wishes, ignored)) break;
  }
  const std::vector<Wish> fewest = fewest_wishes(catalog, wishes, ignored);
  ignored.insert(fact);
  Finding finding = blame(catalog, fewest, fact);
  finding.subject = fewest.front().name();
  // With all the wishes, the chain names the releases that the user would really get.
  Chain(catalog, fewest, *select_candidates(catalog, wishes, ignored), fact).write(finding);
  if (fact == MachineFact::card) describe_cards(catalog, finding);
  finding.remedies = find_alternatives(catalog, wishes, fact);
  return finding;
}

}  // namespace stackmend
