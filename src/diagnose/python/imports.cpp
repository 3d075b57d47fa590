// Weighs each simulated failure: whether the user relies on the import that meets it.
#include <set>

#include "base/format.h"
#include "base/path.h"
#include "diagnose/later_faults.h"
#include "diagnose/project/program_check.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

bool is_main_module_of(const Package& package, std::string_view module) {
  const auto is_named_after = [&](std::string_view name) {
    return includes(packages_for_module(name), package.key);
  };
  return is_named_after(module) ||
         std::none_of(package.top_level.begin(), package.top_level.end(), is_named_after);
}

// A module is often the first word of its package: `railroad` of railroad-diagrams.
bool is_named_in_requirements(const Package& user, const std::string& name) {
  const auto starts_with_it = [&](const std::string& line) {
    return normal_package_name(line).starts_with(name + "-");
  };
  return PackageIndex::mentions_package(user, name) || std::ranges::any_of(user.requirements, starts_with_it);
}

std::optional<Need> need_of(const ImportFault& fault, const Cause& cause) {
  Need need{.what = fault.name, .user = cause.user, .provider = cause.provider};
  if (fault.kind == ImportFault::Kind::syntax) return std::nullopt;
  if (fault.load == nullptr) {
    if (fault.kind == ImportFault::Kind::missing_name) need.kind = Need::Kind::name;
    if (fault.provider != nullptr) need.source = fault.provider->name;
    if (fault.importer != nullptr) need.asker = fault.importer->path;
    need.line = fault.line;
    return need;
  }
  const LoadFault& load = *fault.load;
  const bool is_absent = load.kind == LoadFault::Kind::not_found;
  if (load.requester == nullptr || (!is_absent && load.missing.empty())) return std::nullopt;
  const bool is_version = load.kind == LoadFault::Kind::missing_version;
  need.kind = is_absent ? Need::Kind::library : is_version ? Need::Kind::symbol_version : Need::Kind::symbol;
  need.what = is_absent ? load.name : load.missing.back();
  need.asker = load.requester->path;
  if (load.provider.file != nullptr && (is_version || load.is_provider_certain))
    need.source = load.provider.file->path;
  return need;
}

class ImportJudge {
 public:
  explicit ImportJudge(const Context& context) : m_context(context) {}

  Causes run() {
    for (const SimulatedProcess& simulated : m_context.simulation.processes()) {
      for (const Occurrence& occurrence : simulated.occurrences) judge(occurrence);
    }
    std::set<const LoadFault*> seen;
    for (const SimulatedProcess& simulated : m_context.simulation.processes()) {
      for (Cause& cause : describe_later_faults(simulated.process->native(), m_context.loading(), seen))
        m_causes.push_back(std::move(cause));
    }
    return std::move(m_causes);
  }

 private:
  // A fault that many imports meet is described once.
  template <typename Key, typename Described, typename Describe>
  static const Described& once(std::map<Key, Described>& known, Key key, const Describe& describe) {
    const auto found = known.find(key);
    return found != known.end() ? found->second : known.emplace(key, describe()).first->second;
  }

  void judge(const Occurrence& occurrence) {
    const ImportFault& fault = occurrence.fault();
    std::optional<Cause> cause;
    bool is_never_installed = fault.is_absent_package();
    if (fault.load != nullptr) {
      const LoadCause& described = once(m_loads, fault.load, [&] {
        LoadContext loading = m_context.loading();
        loading.looks_around = occurrence.reach != Reach::plugin;
        return describe_load_fault(*fault.load, loading);
      });
      is_never_installed = described.is_never_installed;
      if (is_load_worth_reporting(occurrence, described)) cause = described;
    } else if (is_miss_worth_reporting(occurrence)) {
      cause = once(m_misses, std::pair(&fault, occurrence.reach == Reach::top_level),
                   [&] { return describe_missing(m_context, occurrence); });
    }
    if (!cause) return;
    if (fault.load == nullptr && cause->provider != nullptr) is_never_installed = false;
    if (cause->user == nullptr) cause->user = m_context.owner_of(fault.importer);
    if (std::optional<Need> need = need_of(fault, *cause)) cause->needs = {std::move(*need)};
    cause->rank = rank_of(occurrence);
    cause->is_indirect = fault.importer != nullptr && occurrence.package != nullptr &&
                         fault.importer->top_name() != occurrence.package->name;
    cause->origin = fault.importer != nullptr ? fault.importer->path : fault.name;
    if (occurrence.package != nullptr && occurrence.reach != Reach::plugin)
      cause->failing_imports = {occurrence.root};
    if (occurrence.package != nullptr && !contains(occurrence.root, "/"))
      cause->finding.fault.failing_imports = {occurrence.root};
    tell_effect(*cause, occurrence);
    if (occurrence.way != nullptr) tell_way(*cause, occurrence);
    if (is_never_installed) {
      weigh_absence(*cause, occurrence);
    } else if (!matters_when_unfit(*cause, occurrence)) {
      const bool is_side_module = occurrence.reach == Reach::submodule && cause->provider == nullptr;
      if (fault.load == nullptr && (fault.is_own || is_side_module)) return;
      cause->finding.severity = Severity::warning;
    }
    m_causes.push_back(std::move(*cause));
  }

  bool is_load_worth_reporting(const Occurrence& occurrence, const LoadCause& cause) const {
    const LoadFault& load = *occurrence.fault().load;
    if (load.kind == LoadFault::Kind::missing_symbol && !load.is_provider_certain) {
      // Whoever loads a plug-in may define what it lacks.
      if (occurrence.reach == Reach::plugin) return false;
      if (!occurrence.fault().is_proven && cause.finding.code != Code::python_abi && load.name.empty()) {
        add_once(m_context.report.unknown,
                 Unknown{cause.finding.summary,
                         "its package loads libraries in a way that reading cannot follow"});
        return false;
      }
    }
    // `try: CDLL("libfoo.so")` asks whether the library is there.
    const bool is_probe = !occurrence.failure.is_raised() &&
                          (load.requester == nullptr || occurrence.fault().importer->is_standard());
    return !is_probe || !cause.is_never_installed;
  }

  bool is_miss_worth_reporting(const Occurrence& occurrence) const {
    const ImportFault& fault = occurrence.fault();
    if (!occurrence.failure.is_raised()) {
      // Having a fallback, or asking the standard library, is how code copes with several versions.
      return !occurrence.failure.has_fallback && !fault.provider->is_standard();
    }
    if (fault.importer != nullptr && is_for_other_system(fault.name, m_context.os())) return false;
    return occurrence.reach != Reach::submodule || !fault.is_absent_package() ||
           requires_wanted(occurrence, packages_for_module(fault.name));
  }

  bool requires_wanted(const Occurrence& occurrence, const Strings& names) const {
    const Package* user = m_context.owner_of(occurrence.fault().importer);
    return user != nullptr && std::any_of(names.begin(), names.end(), [&](const std::string& name) {
             return m_context.packages().requires_package(*user, name);
           });
  }

  static Rank rank_of(const Occurrence& occurrence) {
    if (occurrence.package == nullptr) return Rank::interpreter;
    if (!occurrence.failure.is_raised()) return Rank::swallowed;
    if (occurrence.reach == Reach::top_level)
      return occurrence.is_behind_another ? Rank::behind : Rank::fatal;
    return occurrence.reach == Reach::plugin ? Rank::unreached : Rank::partial;
  }

  void tell_effect(Cause& cause, const Occurrence& occurrence) const {
    const ImportFault& fault = occurrence.fault();
    const Failure& failure = occurrence.failure;
    Finding& finding = cause.finding;
    if (fault.load != nullptr && fault.importer != nullptr) {
      finding.evidence.insert(
          finding.evidence.begin(),
          m_context.quote(fault.importer->path, fault.line, "loads " + std::string(file_name(fault.name))));
    }
    if (!failure.is_raised()) {
      finding.is_swallowed = true;
      finding.summary += "; the failure is swallowed";
      finding.effect =
          compose("`import {}` succeeds, with what this `try` guards silently off", occurrence.root);
      finding.evidence.insert(
          finding.evidence.begin() + (finding.evidence.empty() ? 0 : 1),
          m_context.quote(failure.swallowed_in->path, failure.swallow_line, "the failure is swallowed here"));
    } else if (finding.effect.empty()) {
      finding.effect = occurrence.package == nullptr ? "Python itself does not start"
                       : contains(occurrence.root, "/")
                           ? compose("{} cannot be loaded", file_name(occurrence.root))
                           : compose("`import {}` fails", occurrence.root);
      if (occurrence.is_behind_another) finding.effect += " here, once the faults before it are fixed";
    }
  }

  void tell_way(Cause& cause, const Occurrence& occurrence) const {
    const ImportFault& fault = occurrence.fault();
    Finding& finding = cause.finding;
    const bool is_users_line = fault.importer == nullptr && fault.load == nullptr;
    if (is_users_line) {
      const std::string remark =
          cause.provider != nullptr ? "not in " + cause.provider->label() : "not found";
      finding.evidence.insert(finding.evidence.begin(), {remark});
    }
    const std::string effect = finding.effect;
    show_way(m_context, *occurrence.way, is_users_line ? fault.name : "", cause);
    if (finding.is_swallowed) finding.effect = effect;
    if (!occurrence.is_in_call) return;
    cause.failing_imports.clear();
    finding.fault.failing_imports.clear();
  }

  // A top-level package must import. The exceptions are a second top-level module of a package, and a
  // plug-in for something absent that was only installed because another package lists it.
  bool must_import(const Occurrence& occurrence) const {
    if (occurrence.reach != Reach::top_level || !occurrence.failure.is_raised()) return false;
    if (!m_context.simulation.covers_everything()) return true;
    const Package* owner = occurrence.package == nullptr
                               ? nullptr
                               : m_context.owner_of(&m_context.world.finder.find(occurrence.root));
    if (owner == nullptr) return true;
    if (!is_main_module_of(*owner, occurrence.package->name)) return false;
    const ImportFault& fault = occurrence.fault();
    const bool is_plugin_for_it =
        fault.load == nullptr &&
        (contains(lower(occurrence.root), lower(fault.name)) || owner->installer == "system");
    return !is_plugin_for_it ||
           (owner->installer != "system" && !m_context.packages().is_required_by_another(*owner));
  }

  void weigh_absence(Cause& cause, const Occurrence& occurrence) {
    if (must_import(occurrence) ||
        (occurrence.fault().load == nullptr && requires_wanted(occurrence, cause.wanted_packages)))
      return;
    if (cause.finding.code == Code::driver_missing) {
      cause.finding.severity = Severity::note;
      return;
    }
    const Package* owner = m_context.owner_of(occurrence.package);
    const bool is_offered_as_extra =
        owner != nullptr && std::any_of(cause.wanted_packages.begin(), cause.wanted_packages.end(),
                                        [&](auto& name) { return is_named_in_requirements(*owner, name); });
    const bool is_library_only =
        occurrence.package->kind == Module::Kind::namespace_package && occurrence.reach == Reach::plugin;
    // Nobody asked for its package, and nothing that was checked imports this part of it.
    const bool is_unused = owner != nullptr && occurrence.fault().load == nullptr &&
                           m_context.packages().is_required_by_another(*owner);
    cause.finding.severity =
        is_offered_as_extra || is_library_only || is_unused ? Severity::note : Severity::warning;
    cause.is_optional_part = true;
    cause.part =
        occurrence.reach == Reach::plugin ? std::string(file_name(occurrence.root)) : occurrence.root;
    cause.part_of = m_context.label_of(*occurrence.package);
  }

  // A plug-in that nothing loads, for something that the system happens to have in another version.
  bool is_for_other_software(const Occurrence& occurrence) const {
    const LibraryFile* provider = occurrence.fault().load->provider.file;
    return occurrence.reach == Reach::plugin && provider != nullptr && provider->is_sound() &&
           m_context.packages().owner_of(provider->path) == nullptr &&
           !is_inside(provider->path, m_context.world.environment.interpreter.prefix);
  }

  // Drift below the top level is an error for a subpackage that needs a required package, and for any other
  // part only where the user chose its package and it is no extra.
  bool matters_when_unfit(const Cause& cause, const Occurrence& occurrence) const {
    const ImportFault& fault = occurrence.fault();
    // Whoever loads a plug-in may have loaded the compatible copy by then, as cuDNN does for its parts.
    const bool may_be_preloaded =
        occurrence.reach == Reach::plugin && cause.finding.code == Code::library_shadowed;
    if (fault.load != nullptr && m_loads.at(fault.load).never_worked) return must_import(occurrence);
    if (fault.load != nullptr)
      return !fault.load->fails_on_call && !may_be_preloaded && !is_for_other_software(occurrence);
    if (cause.is_damage) return true;
    const Package* owner = m_context.owner_of(occurrence.package);
    if (fault.is_own || (owner != nullptr && owner == cause.provider)) return must_import(occurrence);
    if (occurrence.reach == Reach::top_level) return true;
    if (owner == nullptr || cause.provider == nullptr) return occurrence.reach == Reach::subpackage;
    const PackageIndex& packages = m_context.packages();
    const bool is_required = packages.requires_package(*owner, cause.provider->key);
    const bool is_users_choice = !packages.is_required_by_another(*owner);
    if (occurrence.reach == Reach::submodule) return is_required && is_users_choice;
    return is_required || (is_users_choice && !PackageIndex::mentions_package(*owner, cause.provider->key));
  }

  const Context& m_context;
  std::map<const LoadFault*, LoadCause> m_loads;
  std::map<std::pair<const ImportFault*, bool>, std::optional<Cause>> m_misses;
  Causes m_causes;
};

}  // namespace

Causes check_imports(const Context& context) { return ImportJudge(context).run(); }

}  // namespace stackmend::python
