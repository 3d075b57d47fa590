#include "solve/catalog.h"

#include "base/error.h"
#include "base/format.h"
#include "solve/obstacles.h"

namespace stackmend {
namespace {

Requirement requirement_from_table(const std::string& text) {
  const std::optional<Requirement> requirement = parse_requirement(text);
  if (!requirement || !meets_specifier("1", requirement->specifier).has_value()) {
    throw InputError(compose("a table holds `{}`, which is not a requirement", text));
  }
  return *requirement;
}

void add_cuda_needs(ReleaseBuild& candidate, PlanDevice device) {
  const std::string& cuda = candidate.build_row().cuda;
  std::string specifier = candidate.build_row().runs_with;
  // A framework with its own runtime shares only the major version with the rest.
  const bool loose = candidate.build_row().runtime == "bundled" && device == PlanDevice::gpu;
  if (specifier.empty()) specifier = loose ? compose("=={}.*", before(cuda, ".")) : "==" + cuda;
  candidate.needs.push_back(requirement_from_table("cuda" + specifier));
  if (const std::string& cudnn = candidate.build_row().cudnn; !cudnn.empty()) {
    candidate.needs.push_back(requirement_from_table("cudnn" + cudnn));
  }
}

void add_requirements(ReleaseBuild& candidate, PlanDevice device) {
  for (const std::string& text : candidate.all(&ReleaseTerms::needs))
    candidate.needs.push_back(requirement_from_table(text));
  for (const std::string& text : candidate.all(&ReleaseTerms::limits)) {
    candidate.limits.push_back(requirement_from_table(text));
  }
  if (device == PlanDevice::cpu) return;
  for (const std::string& text : candidate.all(&ReleaseTerms::gpu_needs)) {
    candidate.needs.push_back(requirement_from_table(text));
  }
  if (candidate.uses_cuda()) add_cuda_needs(candidate, device);
}

class BuildMaker {
 public:
  BuildMaker(const Catalog& catalog, const PackageRow& package) : m_catalog(catalog), m_package(package) {}

  std::vector<ReleaseBuild> make() {
    if (m_package.name == "cuda") {
      for (const CudaRelease& release : m_catalog.cuda.all())
        add({&m_package, "cuda", release.version, release.row});
    }
    for (const std::string& distribution : distributions_of(m_package)) add_distribution(distribution);
    add_given_language();
    if (m_package.in_listed_order) {
      std::reverse(m_made.begin(), m_made.end());
      return std::move(m_made);
    }
    const auto rank = [](const ReleaseBuild& each) {
      return std::pair(each.label.empty(), Version::parse(each.build_row().cuda));
    };
    std::stable_sort(m_made.begin(), m_made.end(), [&](const ReleaseBuild& left, const ReleaseBuild& right) {
      return left.version != right.version ? left.version > right.version : rank(left) > rank(right);
    });
    return std::move(m_made);
  }

 private:
  bool has_cuda_builds() const {
    const Strings names = distributions_of(m_package);
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
      return !m_catalog.tables.rows_named<BuildRow>(name).empty();
    });
  }

  void add_distribution(const std::string& name) {
    const bool on_gpu = m_catalog.device != PlanDevice::cpu;
    const bool has_builds = has_cuda_builds();
    // Of several distributions with builds, the first is the one for the CPU.
    if (!on_gpu && has_builds && name != distributions_of(m_package).front()) return;
    m_rules = m_catalog.tables.rows_named<PackageRuleRow>(name);
    const Rows<BuildRow> builds = m_catalog.tables.rows_named<BuildRow>(name);
    for (const ReleaseRow* release : m_catalog.tables.rows_named<ReleaseRow>(name)) {
      for (const std::string& text : release->versions) {
        ReleaseBuild candidate{&m_package, name, *Version::parse(text), release};
        bool has_build = false;
        for (const BuildRow* build : builds) {
          if (build->runtime.empty() == on_gpu || !is_in_range(build->versions, candidate.version)) continue;
          if (!on_gpu && !is_for_platform(build->platforms)) continue;
          has_build = true;
          add_build(candidate, *build);
        }
        if (!has_build && (!on_gpu || !has_builds)) add(candidate);
      }
    }
  }

  void add_build(ReleaseBuild candidate, const BuildRow& build) {
    candidate.build = &build;
    if (!includes(build.default_on, m_catalog.machine.platform_key())) candidate.label = build.label;
    add(candidate);
  }

  // The Python or OCaml in use counts even if the tables do not list it.
  void add_given_language() {
    if (m_package.kind != "language") return;
    const std::string& name = m_package.name;
    const std::optional<Version>& given =
        name == "python" ? m_catalog.machine.python : m_catalog.machine.ocaml;
    if (!given) return;
    const Version version = *Version::parse(compose("{}.{}", given->part(0), given->part(1)));
    static const ReleaseTerms no_terms;
    const auto listed = [&](const ReleaseBuild& each) { return each.version == version; };
    if (std::none_of(m_made.begin(), m_made.end(), listed)) add({&m_package, name, version, &no_terms});
  }

  bool is_for_platform(const Strings& platforms) const {
    return platforms.empty() || includes(platforms, m_catalog.machine.platform_key());
  }

  void add(ReleaseBuild candidate) {
    const auto available = m_catalog.machine.available.find(candidate.distribution);
    if (available != m_catalog.machine.available.end() && candidate.label.empty() &&
        !includes(available->second, candidate.version.text())) {
      return;
    }
    for (const PackageRuleRow* rule : m_rules) {
      const bool excepted = !rule->except_label.empty() && rule->except_label == candidate.label;
      if (is_for_platform(rule->platforms) && !excepted && is_in_range(rule->versions, candidate.version)) {
        candidate.rules.push_back(rule);
      }
    }
    add_requirements(candidate, m_catalog.device);
    find_obstacles(m_catalog, candidate);
    add_for_each_python(candidate);
  }

  // An entry of `on` is a platform, a range of Pythons, and the oldest glibc or macOS.
  void add_for_each_python(ReleaseBuild& candidate) {
    const size_t count = m_made.size();
    Strings elsewhere;
    for (const std::string& entry : candidate.release->on) {
      const std::vector<std::string_view> words = split_words(entry);
      if (words.empty()) continue;
      add_once(elsewhere, words[0]);
      if (words[0] != m_catalog.machine.platform_key()) continue;
      ReleaseBuild& made = m_made.emplace_back(candidate);
      if (words.size() > 1 && candidate.kind() != "library") {
        made.needs.push_back(
            requirement_from_table(compose("python>={},<={}", before(words[1], "-"), after(words[1], "-"))));
      }
      if (words.size() > 2) find_os_obstacle(m_catalog.machine, words[2], made);
    }
    if (m_made.size() > count) return;
    if (!elsewhere.empty()) {
      candidate.obstacles[MachineFact::platform] =
          compose("{} {} is published for {} only", candidate.install_name(), candidate.version.text(),
                  list_some(elsewhere, 5));
    }
    m_made.push_back(candidate);
  }

  const Catalog& m_catalog;
  const PackageRow& m_package;
  Rows<PackageRuleRow> m_rules;
  std::vector<ReleaseBuild> m_made;
};

}  // namespace

bool is_in_range(const std::string& versions, const Version& version) {
  const std::optional<bool> matches = meets_specifier(version.text(), versions);
  if (!matches) throw InputError(compose("a table holds `{}`, which is not a version range", versions));
  return *matches;
}

const BuildRow& ReleaseBuild::build_row() const {
  static const BuildRow no_build;
  return build != nullptr ? *build : no_build;
}

Strings ReleaseBuild::all(Strings ReleaseTerms::*field) const {
  Strings values = release->*field;
  const auto take = [&](const Strings& more) { values.insert(values.end(), more.begin(), more.end()); };
  for (const PackageRuleRow* rule : rules) take(rule->*field);
  take(build_row().*field);
  return values;
}

bool ReleaseBuild::is_confirmed() const {
  return release->confirmed && build_row().confirmed &&
         std::ranges::all_of(rules, &PackageRuleRow::confirmed);
}

std::string ReleaseBuild::install_name() const {
  return !package->installs_as.empty() ? package->installs_as : distribution;
}

std::string ReleaseBuild::title() const {
  const std::string& cuda = build_row().cuda;
  return compose("{} {}{}", install_name(), version.text(), cuda.empty() ? "" : " for CUDA " + cuda);
}

bool ReleaseBuild::is_installed_on(const PlanMachine& machine) const {
  const std::optional<Version> present = name() == "cudnn" ? machine.cudnn
                                         : machine.toolkit ? machine.toolkit->version
                                                           : std::nullopt;
  return present && present->has_same_minor(version);
}

bool ReleaseBuild::is_requested(const PackageRequest& request) const {
  if (!request.distribution.empty() && request.distribution != distribution) return false;
  if (!request.label.empty() && build != nullptr && request.label != build_row().label) return false;
  for (const std::string& extra : request.requirement.extras) {
    // jax[cuda12] picks a build.
    const bool names_a_line = extra.starts_with("cuda1") && build_row().extra.starts_with("cuda1");
    if (names_a_line && !extra.starts_with(build_row().extra)) return false;
  }
  const std::string& specifier = request.requirement.specifier;
  // To opam, v0.17.0 and 0.17 are two releases.
  if (specifier.starts_with("==v") && package->in_listed_order) {
    return version.text().starts_with(specifier.substr(2));
  }
  // A port numbers its releases after the original's, with a suffix.
  return meets_specifier(version.text(), specifier) == true ||
         (version.is_postrelease() && meets_specifier(before(version.text(), ".post"), specifier) == true);
}

const std::vector<ReleaseBuild>& Catalog::candidates(const std::string& package) const {
  const auto [entry, is_new] = m_candidates.try_emplace(package);
  if (!is_new) return entry->second;
  const PackageRow* row = package_named(tables, package);
  if (row == nullptr) throw InputError(compose("a table needs `{}`, which has no [[package]] row", package));
  return entry->second = BuildMaker(*this, *row).make();
}

}  // namespace stackmend
