#include "diagnose/project/uninstalled.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/installation.h"
#include "diagnose/project/program_check.h"

namespace stackmend {
namespace {

using python::World;

struct AssumedRelease {
  const PackageHistory* history = nullptr;
  const DeclaredPackage* line = nullptr;  // the last that bounds it
  std::string specifier;
  const PastRelease* release = nullptr;
};

class ReleaseAssumer {
 public:
  ReleaseAssumer(const Program& program, const WheelTarget& wheels, const PackageIndex& packages)
      : m_program(program), m_wheels(wheels), m_packages(packages) {}

  void add_declared() {
    for (const DeclaredPackage& line : m_program.declared) {
      const bool applies =
          !contains(line.marker, "extra") && evaluate_marker(line.marker, m_packages.markers()) != false;
      const PackageHistory* history = built_in_history().package(line.key);
      if (line.role == DeclaredPackage::Role::optional || !applies || history == nullptr) continue;
      AssumedRelease& assumed = m_assumed[history->name()];
      if (line.is_direct) m_unknown.push_back(history->name());
      assumed.history = history;
      if (assumed.line != nullptr &&
          (line.specifier.empty() || !specifiers_overlap(assumed.specifier, line.specifier)))
        continue;
      assumed.line = &line;
      assumed.specifier = joint_specifier(assumed.specifier, line.specifier);
    }
  }

  void add_imported(const std::vector<trace::Use>& uses) {
    for (const trace::Use& use : uses) {
      const std::vector<const PackageHistory*> providers = built_in_history().providers_of(use.need.name);
      const auto is_known = [&](const PackageHistory* each) {
        return each->name() == "python" || m_assumed.contains(each->name());
      };
      if (use.is_import && !providers.empty() && std::ranges::none_of(providers, is_known))
        m_assumed[providers[0]->name()].history = providers[0];
    }
  }

  // Exact pins come first, since their requirements limit the rest.
  void choose() {
    for (const std::string& name : m_unknown) m_assumed.erase(name);
    for (const bool is_exact : {true, false}) {
      for (auto& [name, assumed] : m_assumed) {
        if (assumed.specifier.starts_with("==") == is_exact) choose_release(assumed);
      }
    }
    for (const auto& [name, assumed] : m_assumed) {
      if (assumed.release != nullptr && assumed.line != nullptr) check_companions(assumed);
    }
  }

  std::vector<Package> packages() const {
    std::vector<Package> found;
    for (const auto& [name, assumed] : m_assumed) {
      if (assumed.release != nullptr)
        found.push_back({.name = name,
                         .key = name,
                         .version = assumed.release->version.text(),
                         .top_level = assumed.history->import_names()});
    }
    return found;
  }

  Causes causes;

 private:
  std::vector<const PastRelease*> candidates(const AssumedRelease& assumed,
                                             const std::string& specifier) const {
    std::vector<const PastRelease*> found;
    for (const PastRelease& release : assumed.history->releases()) {
      if (meets_specifier(release.version.text(), specifier) == true) found.push_back(&release);
    }
    std::ranges::reverse(found);
    return found;
  }

  std::string bound_on(const PastRelease& user, const std::string& name) const {
    std::string bound;
    for (const Requirement& each :
         m_packages.applying_requirements(user.requirements != nullptr ? *user.requirements : Strings())) {
      if (each.key() == name) bound = joint_specifier(bound, each.specifier);
    }
    return bound;
  }

  void choose_release(AssumedRelease& assumed) {
    std::string specifier = assumed.specifier;
    for (const auto& [name, other] : m_assumed) {
      const std::string joint =
          other.release != nullptr
              ? joint_specifier(specifier, bound_on(*other.release, assumed.history->name()))
              : specifier;
      if (joint != specifier && !candidates(assumed, joint).empty()) specifier = joint;
    }
    const std::vector<const PastRelease*> within = candidates(assumed, specifier);
    const auto installs = [&](const PastRelease* each) {
      return each->has_wheel_for(m_wheels) && m_packages.python_meets(each->requires_python) != false;
    };
    const auto fits_pins = [&](const PastRelease* each) {
      return installs(each) && !each->is_yanked && conflict_of(*each) == nullptr;
    };
    auto chosen = std::ranges::find_if(within, fits_pins);
    if (chosen == within.end()) chosen = std::ranges::find_if(within, installs);
    if (within.empty()) return;
    assumed.release = chosen != within.end() ? *chosen : within.front();
    if (assumed.line != nullptr && !assumed.line->is_condas &&
        std::ranges::none_of(candidates(assumed, assumed.specifier), installs))
      report_no_wheel(assumed);
  }

  // The declared package whose bound the release rules out.
  const AssumedRelease* conflict_of(const PastRelease& release) const {
    for (const Requirement& each : m_packages.applying_requirements(
             release.requirements != nullptr ? *release.requirements : Strings())) {
      const auto other = m_assumed.find(each.key());
      if (other != m_assumed.end() && other->second.line != nullptr &&
          !specifiers_overlap(each.specifier, other->second.specifier))
        return &other->second;
    }
    return nullptr;
  }

  Finding& add_cause(Code code, const AssumedRelease& assumed, std::string summary, std::string remark) {
    const DeclaredPackage& line = *assumed.line;
    Cause& cause = causes.emplace_back(
        Cause{.finding = {.code = code, .subject = line.name, .summary = std::move(summary)},
              .key = compose("{} {}", name_of(code), line.key),
              .rank = Rank::surroundings});
    cause.finding.evidence.push_back({std::move(remark), line.file, line.line, "", line.name});
    return cause.finding;
  }

  void report_no_wheel(const AssumedRelease& assumed) {
    const PastRelease& release = *assumed.release;
    // A release that never had wheels is built from source everywhere.
    if (release.wheel_tags.empty()) return;
    const std::string wanted = assumed.line->name + assumed.specifier;
    const std::string python = compose("{}.{}", m_wheels.python->part(0), m_wheels.python->part(1));
    Finding& finding =
        add_cause(Code::no_wheel, assumed,
                  compose("{} has no wheel for Python {} on this platform", wanted, python), "pinned here");
    finding.effect = release.has_sdist ? "the installer tries to build it from source"
                                       : "the installer finds no such version";
    WheelTarget other = m_wheels;
    for (python::Series series = python::k_newest_series; series > 300 && finding.remedies.empty();
         --series) {
      other.python = Version::parse(python::name_of_series(series));
      other.abi_flags = series < 308 ? "m" : "";
      if (release.installs_on(other))
        finding.remedies.push_back({compose("use Python {}, for which it has one", other.python->text())});
    }
    const auto fits = [&](const PastRelease& each) {
      return each.version > release.version && each.installs_on(m_wheels);
    };
    if (const auto next = std::ranges::find_if(assumed.history->releases(), fits);
        next != assumed.history->releases().end())
      finding.remedies.push_back({compose("pin {} at {}, the nearest version that has one",
                                          assumed.line->name, next->version.text())});
  }

  void check_companions(const AssumedRelease& assumed) {
    const std::string label = compose("{} {}", assumed.line->name, assumed.release->version.text());
    const auto conflicts = [&](const PastRelease* each) { return conflict_of(*each) != nullptr; };
    const AssumedRelease* other = conflict_of(*assumed.release);
    if (other != nullptr && !assumed.line->is_locked && !assumed.line->is_condas &&
        std::ranges::all_of(candidates(assumed, assumed.specifier), conflicts)) {
      const std::string needed = other->line->name + bound_on(*assumed.release, other->history->name());
      Finding& finding = add_cause(Code::requirement_conflict, assumed,
                                   compose("{} requires {}, and the project asks for {}{}", label, needed,
                                           other->line->name, other->specifier),
                                   "requires " + needed);
      finding.effect = "no installer can meet both";
      finding.evidence.push_back(
          {"rules that out", other->line->file, other->line->line, "", other->line->name});
      finding.remedies.push_back(
          {compose("ask for {}, or for another version of {}", needed, assumed.line->name)});
    }
    if (assumed.release->numpy_abi != 1 || assumed.line->is_condas) return;
    const auto pinned = m_assumed.find("numpy");
    const std::string numpy = joint_specifier(pinned != m_assumed.end() ? pinned->second.specifier : "",
                                              bound_on(*assumed.release, "numpy"));
    const auto caps_numpy = [&](const auto& each) {
      return each.second.release != nullptr &&
             !specifiers_overlap(bound_on(*each.second.release, "numpy"), ">=2");
    };
    const bool has_numpy_2 = python::series_of(*m_wheels.python) >= 309;
    if (!has_numpy_2 || !specifiers_overlap(numpy, ">=2") || std::ranges::any_of(m_assumed, caps_numpy))
      return;
    Finding& finding = add_cause(
        Code::numpy_abi, assumed,
        compose("{} was built for NumPy 1, and an install would take NumPy 2", label), "pinned here");
    finding.confidence = Confidence::likely;
    finding.effect = "its extensions do not load";
    finding.remedies.push_back({"add numpy<2 to the requirements"});
  }

  const Program& m_program;
  const WheelTarget& m_wheels;
  const PackageIndex& m_packages;
  std::map<std::string, AssumedRelease> m_assumed;
  Strings m_unknown;  // they come from a URL
};

// With nothing installed, the fix is a line of the requirements.
Remedy edit_for(const Cause& cause, const World& world, const Program& program) {
  const Interpreter& python = world.environment.interpreter;
  const Advisor advisor(world.environment, world.packages);
  const WheelTarget wheels{{python.os, python.architecture}, python.version, python.abi_flags};
  const ReleaseChoice choice =
      choose_releases(built_in_history(), cause.finding.fault.needs, installation_of(advisor, wheels));
  if (choice.bounds.empty() || cause.provider == nullptr) return cause.finding.remedies.front();
  const std::string where =
      program.declared.empty() ? "requirements.txt" : std::string(file_name(program.declared.front().file));
  const std::string with_python = choice.python ? ", with Python " + choice.python->text() : "";
  return {compose("ask for {} in {}{}", join(choice.requirements(), " and "), where, with_python)};
}

}  // namespace

ProgramNeeds needs_of(const Machine& machine, const PythonEnvironment& python, const Program& program) {
  Program uninstalled = program;
  uninstalled.is_uninstalled = true;
  const World world(machine, python);
  python::ImportProcess process(world);
  trace::Trace found = trace::trace_program(world, uninstalled, process, process);
  ProgramNeeds needs{std::move(found.uses)};
  for (const auto& [path, dialect] : found.files) {
    for (const python::FeatureUse& use : dialect.features) {
      const python::FeatureFacts& facts = python::facts_of(use.feature);
      const python::Series last = facts.removed_in == 300 ? python::k_oldest_series : facts.removed_in - 1;
      if (facts.added_in > needs.oldest.python)
        needs.oldest = {facts.added_in, use.feature, {path, use.line, "", true}};
      if (facts.removed_in != 0 && last < needs.newest.python)
        needs.newest = {last, use.feature, {path, use.line, "", true}};
    }
  }
  return needs;
}

Causes assume_releases(const Machine& machine, const Program& program, const WheelTarget& wheels,
                       PythonEnvironment& environment) {
  const PackageIndex none(machine.files, environment);
  ReleaseAssumer assumer(program, wheels, none);
  assumer.add_declared();
  assumer.add_imported(needs_of(machine, environment, program).uses);
  assumer.choose();
  environment.packages = assumer.packages();
  return std::move(assumer.causes);
}

Causes find_uninstalled_causes(const Machine& machine, const Target& target, const Program& program,
                               Causes of_pins, Report& report) {
  const World world(machine, *target.python);
  python::Simulation simulation(world);
  const Advisor advisor(*target.python, world.packages);
  const python::Context context{target, world, simulation, advisor, report, &program};
  const python::ProgramCheck check(context, simulation, program);
  Causes causes = check.causes();
  for (Cause& cause : causes) {
    if (cause.finding.code == Code::api_drift) cause.finding.remedies = {edit_for(cause, world, program)};
  }
  for (Cause& cause : of_pins) {
    for (Evidence& each : cause.finding.evidence)
      each = python::quote_place(context, {each.path, each.line}, each.text, each.highlight);
    causes.push_back(std::move(cause));
  }
  causes = merge_by_key(std::move(causes));
  check.finish(causes);
  Strings assumed;
  for (const Package& package : target.python->packages) assumed.push_back(package.label());
  if (!assumed.empty()) report.examined.push_back("the history of " + list_some(assumed, 8));
  report.unknown.push_back({"whatever the packages need of each other and of the machine",
                            "nothing is installed; name an environment with --env"});
  for (Cause& cause : causes) cause.finding.fault = fault_of(cause);
  return causes;
}

}  // namespace stackmend
