// What the project declares, beside what is installed. A program often runs with other versions than it
// names, so a difference is an error only where the declarations themselves are the target.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/project/program_check.h"
#include "history/bounds.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

using Role = DeclaredPackage::Role;

bool applies(const Context& context, const DeclaredPackage& line) {
  return line.role != Role::optional && !contains(line.marker, "extra") &&
         evaluate_marker(line.marker, context.packages().markers()) != false;
}

// A lock file may have one entry for each platform.
bool is_unmet(const Context& context, const DeclaredPackage& line) {
  const Package* installed = context.packages().find(line.key);
  if (installed == nullptr) {
    return line.role == Role::required && !line.is_locked && line.key != context.program->name &&
           (!line.is_condas || InstalledHistory::knows_module(module_for_package(line.key))) &&
           !has_stand_in(context, line.key);
  }
  return std::ranges::none_of(context.program->declared, [&](const DeclaredPackage& each) {
    return each.key == line.key && each.file == line.file && applies(context, each) &&
           (&each == &line || line.specifier.starts_with("==")) &&
           meets_specifier(installed->version, each.specifier) != false;
  });
}

Evidence quote_declaration(const Context& context, const DeclaredPackage& line, std::string text) {
  return quote_place(context, {line.file, line.line}, std::move(text), line.name);
}

bool may_mend(const DeclaredPackage& line, const Cause& cause) {
  const PackageHistory* history = built_in_history().package(line.key);
  if (history == nullptr || cause.finding.fault.needs.empty()) return true;
  const auto is_within = [&](const PastRelease& each) {
    return meets_specifier(each.version.text(), line.specifier) == true;
  };
  const auto newest = std::find_if(history->releases().rbegin(), history->releases().rend(), is_within);
  return newest == history->releases().rend() ||
         gives(*history, *newest, cause.finding.fault.needs[0]) != Presence::missing;
}

Remedy install_declared(const Context& context, const DeclaredPackage& line) {
  const Package* installed = context.packages().find(line.key);
  const std::string summary = compose("install {}{}, as {} asks", line.name, line.specifier,
                                      name_of_place(context, {line.file, line.line}));
  if (line.is_direct) return {summary};
  return installed != nullptr ? context.advisor.change(*installed, line.specifier, summary)
                              : context.advisor.install(nullptr, line.name + line.specifier, summary);
}

// Whether the line has a part in the cause. It is then shown there.
bool add_to_cause(const Context& context, const DeclaredPackage& line, bool is_unmet, Cause& cause) {
  const bool is_provider =
      cause.provider != nullptr ? cause.provider->key == line.key : includes(cause.wanted_packages, line.key);
  const bool is_user = cause.user != nullptr && cause.user->key == line.key && !line.specifier.empty();
  if (!is_provider && !is_user) return false;
  if (is_provider && is_unmet) {
    const std::string state =
        cause.provider != nullptr ? cause.provider->version + " is installed" : "it is not installed";
    cause.finding.evidence.push_back(
        quote_declaration(context, line, "the project asks for this, and " + state));
    if (cause.provider == nullptr) cause.finding.remedies.clear();
    if (may_mend(line, cause))
      cause.finding.remedies.insert(cause.finding.remedies.begin(), install_declared(context, line));
  } else if (line.role == Role::required && !is_unmet && cause.finding.severity == Severity::error) {
    cause.finding.evidence.push_back(quote_declaration(
        context, line,
        is_provider ? "the project admits the version at fault" : "the project asks for it here"));
  }
  return is_provider;
}

Cause describe_unmet(const Context& context, const std::vector<const DeclaredPackage*>& unmet) {
  const bool is_target = context.program->entry_points.empty();
  Cause cause{.finding = {.code = Code::requirement_conflict,
                          .severity = is_target ? Severity::error : Severity::warning,
                          .subject = unmet[0]->name,
                          .effect = "the project was written for other packages than these"},
              .key = "declarations",
              .rank = Rank::broken_bound};
  Strings differences;
  InstallPackages install{context.advisor.installer_for(nullptr)};
  for (const DeclaredPackage* line : unmet) {
    const Package* installed = context.packages().find(line->key);
    const std::string state = installed != nullptr ? installed->version + " is installed" : "not installed";
    differences.push_back(compose("{}{} ({})", line->name, line->specifier, state));
    cause.finding.evidence.push_back(quote_declaration(context, *line, state));
    if (!line->is_direct) install.requirements.push_back(line->name + line->specifier);
  }
  cause.finding.summary = compose("{} asks for {}", file_name(unmet[0]->file), list_some(differences));
  Remedy& remedy = cause.finding.remedies.emplace_back(Remedy{"install what the project asks for"});
  if (!install.requirements.empty() && install.installer.kind != Installer::Kind::system)
    remedy.actions = {std::move(install)};
  return cause;
}

void check_declared_python(const Context& context, Causes& causes) {
  const std::optional<DeclaredPackage>& line = context.program->python;
  if (!line || context.packages().python_meets(line->specifier) != false) return;
  const std::string& version = context.world.environment.interpreter.version.text();
  const Evidence evidence = quote_declaration(context, *line, "this is Python " + version);
  const auto is_of_python = [](const Cause& cause) { return cause.finding.code == Code::syntax_error; };
  if (const auto cause = std::ranges::find_if(causes, is_of_python); cause != causes.end())
    return cause->finding.evidence.push_back(evidence);
  causes.push_back(
      {.finding = {.code = Code::requirement_conflict,
                   .severity = context.program->entry_points.empty() ? Severity::error : Severity::warning,
                   .subject = "Python",
                   .summary = compose("{} asks for Python {}, and this is {}", file_name(line->file),
                                      line->specifier, version),
                   .evidence = {evidence},
                   .remedies = {{"use a Python " + line->specifier}}},
       .key = "declared python",
       .rank = Rank::metadata});
}

// It works here, and will not after a fresh install.
void note_undeclared(const Context& context, const Strings& imported, Causes& causes) {
  const std::vector<DeclaredPackage>& declared = context.program->declared;
  if (std::ranges::none_of(declared, [](const DeclaredPackage& each) { return each.role == Role::required; }))
    return;
  Strings names;
  for (const std::string& module : imported) {
    const Package* owner = context.owner_of(&context.world.finder.find(module));
    const auto names_it = [&](const DeclaredPackage& each) {
      return each.key == owner->key || module_for_package(each.key) == module;
    };
    if (owner != nullptr && owner->key != context.program->name && std::ranges::none_of(declared, names_it) &&
        !context.packages().is_required_by_another(*owner))
      add_once(names, owner->name);
  }
  if (names.empty()) return;
  causes.push_back({.finding = {.code = Code::requirement_conflict,
                                .severity = Severity::note,
                                .subject = join(names, ", "),
                                .summary = compose("the project imports {} and does not declare {}",
                                                   list_some(names, 5), names.size() == 1 ? "it" : "them"),
                                .effect = "a fresh install from its requirements would lack that"},
                    .key = "undeclared",
                    .rank = Rank::metadata});
}

}  // namespace

void check_declarations(const Context& context, const Strings& imported, Causes& causes) {
  std::vector<const DeclaredPackage*> unmet;
  Strings seen;
  std::ranges::stable_sort(causes, outranks);
  for (const DeclaredPackage& line : context.program->declared) {
    if (!applies(context, line) || includes(seen, line.key)) continue;
    const bool differs = !context.program->is_uninstalled && is_unmet(context, line);
    const bool is_shown = std::ranges::any_of(
        causes, [&](Cause& cause) { return add_to_cause(context, line, differs, cause); });
    if (differs || is_shown) seen.push_back(line.key);
    if (differs && !is_shown && !line.file.ends_with(".ipynb")) unmet.push_back(&line);
  }
  if (!unmet.empty()) causes.push_back(describe_unmet(context, unmet));
  check_declared_python(context, causes);
  note_undeclared(context, imported, causes);
}

}  // namespace stackmend::python
