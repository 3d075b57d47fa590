// Words the finding for a missing module or name.
#include <utility>

#include "base/format.h"
#include "base/path.h"
#include "base/spelling.h"
#include "diagnose/python/context.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

std::string user_of(const Context& context, const ImportFault& fault) {
  return fault.importer != nullptr ? context.label_of(*fault.importer) : "the program";
}

Cause cause_at(const Context& context, const ImportFault& fault, Code code, const std::string& remark) {
  Cause cause{
      .finding = {.code = code, .confidence = fault.is_proven ? Confidence::proven : Confidence::likely},
      .user = context.owner_of(fault.importer),
      .provider = context.owner_of(fault.provider)};
  cause.symptom = compose("{} needs {}", user_of(context, fault), fault.dotted_name());
  cause.missing = fault.dotted_name();
  if (fault.provider != nullptr) cause.path = fault.provider->path;
  if (fault.importer != nullptr) {
    cause.finding.evidence.push_back(context.quote(fault.importer->path, fault.line, remark, fault.name));
    cause.symptom +=
        compose(" ({}:{})",
                relative_path(fault.importer->path,
                              fault.importer->entry != nullptr ? fault.importer->entry->directory : ""),
                fault.line);
  }
  return cause;
}

// Another release of the provider may have it. Empty where the history has to tell who that is.
void ask_releases(Cause& cause, const ImportFault& fault, std::string provider) {
  cause.finding.fault.needs = {{.name = fault.dotted_name(),
                                .user = cause.user != nullptr ? cause.user->key : "",
                                .provider = std::move(provider)}};
}

// The recorded file that would have been the module.
PackageIndex::Claim recorded_module(const Context& context, const ImportFault& fault) {
  const std::string_view last = std::string_view(fault.name).substr(fault.name.rfind('.') + 1);
  Strings directories = fault.provider != nullptr ? fault.provider->directories : Strings();
  for (const PathEntry& entry : context.world.environment.search_path) {
    if (fault.provider == nullptr) directories.push_back(entry.directory);
  }
  Strings endings = context.world.environment.interpreter.extension_suffixes;
  endings.insert(endings.end(), {".py", "/__init__.py"});
  for (const std::string& directory : directories) {
    for (const std::string& ending : endings) {
      if (const auto claim = context.packages().claim_on(join_path(directory, last) + ending);
          claim.package != nullptr)
        return claim;
    }
  }
  // The directory of an extension's stubs passes for a package once the extension is gone.
  if (fault.provider == nullptr || fault.provider->kind != Module::Kind::namespace_package ||
      directories.empty())
    return {};
  for (const std::string& suffix : context.world.environment.interpreter.extension_suffixes) {
    if (const auto claim = context.packages().claim_on(directories.front() + suffix);
        claim.package != nullptr)
      return claim;
  }
  return {};
}

Cause describe_gone(const Context& context, const ImportFault& fault, const PackageIndex::Claim& claim) {
  Cause cause = cause_at(context, fault, Code::module_not_found, "its file is gone");
  cause.provider = context.packages().python_side(claim.package);
  cause.path = claim.file->path;
  cause.key = damage_key(cause.provider, cause.path);
  cause.is_damage = true;
  cause.finding.subject = cause.provider->name;
  const bool is_provider = fault.provider != nullptr && !fault.provider->directories.empty() &&
                           cause.path.starts_with(fault.provider->directories.front() + ".");
  cause.finding.summary =
      compose("the module {} is gone from {}", is_provider ? fault.provider->name : fault.dotted_name(),
              cause.provider->label());
  cause.finding.evidence.push_back(
      {.text = "the package recorded this file, and it is not there", .path = cause.path});
  cause.finding.remedies.push_back(context.advisor.reinstall(*cause.provider));
  return cause;
}

Cause describe_own_module(const Context& context, const ImportFault& fault) {
  Cause cause = cause_at(context, fault, Code::module_not_found, "not in the package");
  cause.key = damage_key(cause.provider, fault.name);
  cause.finding.confidence = Confidence::likely;
  cause.finding.subject = fault.name;
  cause.finding.summary = compose("{} lacks its own module {}", user_of(context, fault), fault.name);
  cause.finding.remedies.push_back(
      cause.provider != nullptr
          ? context.advisor.reinstall(*cause.provider)
          : Remedy{"build and install the package; its source alone lacks that module"});
  return cause;
}

Cause describe_left_standard_library(const Context& context, const ImportFault& fault,
                                     const RemovedModules& removal) {
  Cause cause = cause_at(context, fault, Code::module_not_found, "removed in Python " + removal.version);
  cause.finding.summary = compose("{} imports {}, which left the standard library in Python {}",
                                  user_of(context, fault), fault.name, removal.version);
  std::vector<Remedy>& remedies = cause.finding.remedies;
  if (const std::string& package = removal.provided_by; !package.empty()) {
    remedies.push_back(context.advisor.install(
        cause.user, package, compose("install {}, which provides {}", package, fault.name)));
  }
  ask_releases(cause, fault, "python");
  if (cause.user != nullptr)
    remedies.push_back(context.advisor.upgrade(
        *cause.user, compose("upgrade {} to a version that does without it", cause.user->name)));
  remedies.push_back({compose("use a Python older than {}", removal.version)});
  return cause;
}

Cause describe_unbuilt_standard_module(const Context& context, const ImportFault& fault,
                                       const std::string& library) {
  Cause cause = cause_at(context, fault, Code::module_not_found, "not part of this Python");
  cause.finding.summary =
      compose("this Python was built or packaged without {}, which needs {}", fault.name, library);
  cause.finding.remedies.push_back(
      {compose("install the development files of {} and build this Python again, or install the system "
               "package that adds {}",
               library, fault.name)});
  return cause;
}

void point_to_other_pythons(const Context& context, const std::string& name, Finding& finding) {
  Strings seen = {context.world.environment.interpreter.identity()};
  bool is_first = true;
  for (const NeighbourPython& other : context.target.neighbours) {
    if (includes(seen, other.identity)) continue;
    seen.push_back(other.identity);
    for (const std::string& directory : other.site_directories) {
      if (!includes(context.world.finder.module_names_in(directory), name)) continue;
      const std::string who = other.role == NeighbourPython::Role::jupyter_kernel
                                  ? "the Jupyter kernel " + other.name
                                  : "`" + other.name + "` on PATH";
      finding.evidence.push_back(
          {.text = compose("has {}, but belongs to {}, the interpreter of {}", name, other.interpreter, who),
           .path = directory});
      if (std::exchange(is_first, false))
        finding.summary += compose("; it is installed for another Python, that of {}", who);
      break;
    }
  }
}

Cause describe_absent_package(const Context& context, const ImportFault& fault) {
  Cause cause = cause_at(context, fault, Code::module_not_found, "nothing installed provides it");
  Finding& finding = cause.finding;
  cause.provider = nullptr;
  cause.wanted_packages = packages_for_module(fault.name);
  finding.summary =
      fault.importer != nullptr || context.program != nullptr
          ? compose("{} imports {}, which is not installed", user_of(context, fault), fault.name)
          : compose("{} is not installed", fault.name);
  point_to_other_pythons(context, fault.name, finding);
  Strings installed;
  for (const PathEntry& entry : context.world.environment.search_path) {
    for (std::string& name :
         fault.importer == nullptr ? context.world.finder.module_names_in(entry.directory) : Strings())
      installed.push_back(std::move(name));
  }
  if (const Strings near = near_names(fault.name, installed, 1); !near.empty())
    finding.summary += compose("; did you mean {}?", near[0]);

  const std::string& guess = cause.wanted_packages.front();
  const Package* former = context.packages().find(guess);
  if (former != nullptr && former->editable_project.empty() &&
      !includes(former->top_level, before(fault.name, "."))) {
    cause.provider = former;
    finding.code = Code::api_drift;
    finding.summary =
        compose("{} imports {}, which {} lacks", user_of(context, fault), fault.name, former->label());
    finding.remedies.push_back(context.advisor.downgrade(*former, "the newest that has " + fault.name));
  } else {
    finding.remedies.push_back(context.advisor.install(
        cause.user, guess,
        compose("install the package that provides {}; its name is probably {}", fault.name, guess), true));
  }
  ask_releases(cause, fault, cause.provider != nullptr ? cause.provider->key : "");
  return cause;
}

void advise_on_drift(const Context& context, const ImportFault& fault, Cause& cause) {
  std::vector<Remedy>& remedies = cause.finding.remedies;
  if (cause.provider != nullptr) {
    remedies.push_back(
        {.summary = compose("install a version of {} that has {}", cause.provider->name, fault.dotted_name()),
         .needs_search = true});
  }
  if (cause.user != nullptr)
    remedies.push_back(context.advisor.upgrade(
        *cause.user, compose("upgrade {} to a version that does without it", cause.user->name)));
  if (remedies.empty() || fault.provider->is_standard())
    remedies.push_back({compose("use a version of {} that has {}",
                                fault.provider->is_standard() ? "Python" : fault.provider->top_name(),
                                fault.dotted_name())});
}

// A name that a module merely imports for its own use is no suggestion.
bool offers(const Context& context, const Module& module, const std::string& name) {
  const Namespace& space = context.world.finder.summary_of(module).space;
  if (space.all) return includes(*space.all, name);
  return !space.binds(name) && context.world.names.state_of(module, name) == NameState::bound;
}

std::string near_name_for(const Context& context, const ImportFault& fault) {
  const std::string last = fault.name.substr(fault.name.rfind('.') + 1);
  const Module& provider = *fault.provider;
  if (const Strings near = near_names(last, context.world.names.names_of(provider), 1); !near.empty())
    return provider.name + "." + near[0];
  // A name often only moved one level down, as collections.Mapping did.
  for (const std::string& directory :
       fault.kind == ImportFault::Kind::missing_name ? provider.directories : Strings()) {
    for (const std::string& child : context.world.finder.module_names_in(directory)) {
      const Module& module = context.world.finder.find_child(provider, child);
      if (!child.starts_with('_') && !is_outside_library(child) && offers(context, module, last))
        return module.name + "." + last;
    }
  }
  return "";
}

Cause describe_drift(const Context& context, const ImportFault& fault) {
  const std::string provider = context.label_of(*fault.provider);
  const std::string near = near_name_for(context, fault);
  Cause cause = cause_at(context, fault, Code::api_drift,
                         "not in " + provider + (near.empty() ? "" : ", which has " + near));
  cause.key =
      "drift " + (cause.provider != nullptr ? cause.provider->key : std::string(fault.provider->top_name()));
  cause.finding.subject = cause.user != nullptr       ? cause.user->name
                          : fault.importer != nullptr ? std::string(fault.importer->top_name())
                                                      : fault.dotted_name();
  cause.finding.summary =
      compose("{} {} {}, which {} lacks{}", user_of(context, fault), fault.is_attribute ? "uses" : "imports",
              fault.dotted_name(), provider, near.empty() ? "" : " (it has " + near + ")");
  advise_on_drift(context, fault, cause);
  if (cause.provider != nullptr) ask_releases(cause, fault, cause.provider->key);
  if (fault.provider->is_standard()) ask_releases(cause, fault, "python");
  return cause;
}

std::optional<Cause> describe_syntax(const Context& context, const ImportFault& fault) {
  const std::optional<Feature> feature = feature_described_as(fault.name);
  if (!feature) return std::nullopt;
  Cause cause = cause_at(context, fault, Code::syntax_error, "");
  word_syntax_feature(*feature, user_of(context, fault), context.world.environment.interpreter,
                      cause.finding);
  cause.finding.evidence.front().highlight = facts_of(*feature).spelling;
  cause.finding.subject = cause.user != nullptr ? cause.user->name : std::string(fault.importer->top_name());
  cause.key = "syntax " + cause.finding.subject;
  cause.missing.clear();
  cause.symptom.clear();
  std::vector<Remedy>& remedies = cause.finding.remedies;
  if (cause.user != nullptr && facts_of(*feature).removed_in != 0)
    remedies.insert(remedies.begin(),
                    context.advisor.upgrade(
                        *cause.user, compose("upgrade {} to a version for this Python", cause.user->name)));
  return cause;
}

}  // namespace

std::optional<Cause> describe_missing(const Context& context, const Occurrence& occurrence) {
  const ImportFault& fault = occurrence.fault();
  if (fault.kind == ImportFault::Kind::syntax) return describe_syntax(context, fault);
  if (const PackageIndex::Claim claim = recorded_module(context, fault);
      claim.package != nullptr && !context.files().is_file(claim.file->path)) {
    return describe_gone(context, fault, claim);
  }
  if (fault.is_own) {
    // Below the top level this is a defect of the release, which no user can mend and few ever meet.
    if (occurrence.reach != Reach::top_level || fault.importer->is_standard() ||
        fault.kind != ImportFault::Kind::missing_module)
      return std::nullopt;
    return describe_own_module(context, fault);
  }
  if (!fault.is_absent_package()) return describe_drift(context, fault);

  const RemovedModules* removal = removed_standard_module(fault.name);
  const std::string library = library_needed_by(fault.name);
  const bool has_left =
      removal != nullptr && context.world.environment.interpreter.version >= Version::parse(removal->version);
  Cause cause = has_left           ? describe_left_standard_library(context, fault, *removal)
                : !library.empty() ? describe_unbuilt_standard_module(context, fault, library)
                                   : describe_absent_package(context, fault);
  cause.key = "module " + fault.name;
  cause.finding.subject = fault.name;
  return cause;
}

}  // namespace stackmend::python
