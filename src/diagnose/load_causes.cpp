#include "diagnose/load_causes.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend {
namespace {

std::string_view how_found(SearchStep step) {
  switch (step) {
    case SearchStep::rpath:
      return "an RPATH";
    case SearchStep::library_path:
      return "LD_LIBRARY_PATH";
    case SearchStep::runpath:
      return "the RUNPATH";
    case SearchStep::cache:
      return "ld.so.cache";
    case SearchStep::default_folder:
      return "the default folders";
    case SearchStep::path:
      break;
  }
  return "its path";
}

// The smallest change to the variables that lets the fitting copy win.
Remedy reorder_search(const LoadFault& fault, const LoadContext& context) {
  const Machine& machine = context.system.machine();
  const std::string& fitting = fault.fitting_copy.file->path;
  const std::string unfit_folder(parent_path(fault.provider.file->path));
  if (fault.provider.step == SearchStep::library_path) {
    const std::string value = machine.variable("LD_LIBRARY_PATH");
    Strings kept;
    for (const std::string_view entry : split(value, ':')) {
      if (normal_path(join_path(machine.working_folder, entry)) != unfit_folder) kept.emplace_back(entry);
    }
    return Remedy{
        compose("take {} off LD_LIBRARY_PATH", unfit_folder),
        true,
        {SetVariable{"LD_LIBRARY_PATH", kept.empty() ? std::nullopt : std::optional(join(kept, ":"))}}};
  }
  if (contains(machine.variable("LD_PRELOAD"), fault.provider.file->path))
    return Remedy{"stop preloading it", true, {SetVariable{"LD_PRELOAD"}}};
  return Remedy{"have the fitting copy loaded first", false, {SetVariable{"LD_PRELOAD", fitting}}};
}

void explain_shadowing(LoadCause& cause, const LoadFault& fault, const LoadContext& context) {
  const std::string& unfit = fault.provider.file->path;
  const std::string& fitting = fault.fitting_copy.file->path;
  Finding& finding = cause.finding;
  finding.evidence.insert(finding.evidence.begin(), {finding.summary});
  finding.code = "library-shadowed";
  finding.subject = fault.name;
  finding.summary = compose("an unfit {} in {} hides the fitting one in {}", fault.name, parent_path(unfit),
                            parent_path(fitting));
  if (!fault.missing.empty() && fault.kind == LoadFault::Kind::missing_version)
    finding.summary += ", which has " + fault.missing.back();
  finding.evidence.push_back(
      {.text = fault.loaded_for.empty()
                   ? compose("found first, through {}", how_found(fault.provider.step))
                   : compose("already loaded, for {}", context.describe(fault.loaded_for)),
       .path = unfit});
  finding.evidence.push_back(
      {.text = compose("fits, and is on the search path through {}", how_found(fault.fitting_copy.step)),
       .path = fitting});
  // Upgrading a package that owns the unfit copy lasts; a variable must be set again in every shell.
  const bool has_lasting_remedy =
      cause.provider != nullptr && fault.provider.step != SearchStep::library_path;
  if (cause.provider == nullptr) finding.remedies.clear();
  finding.remedies.insert(has_lasting_remedy ? finding.remedies.end() : finding.remedies.begin(),
                          reorder_search(fault, context));
  cause.key = "shadow " + std::string(parent_path(unfit));
}

LoadCause describe_executable_stack(const LoadFault& fault, const LoadContext& context) {
  const std::string& path = fault.provider.file->path;
  LoadCause cause;
  cause.provider = context.owner_of(path);
  cause.key = "stack " + path;
  cause.finding = {.code = "blocked-by-os",
                   .confidence = Confidence::likely,
                   .subject = fault.name,
                   .summary = compose("{} asks for an executable stack, which glibc refuses from 2.41 on",
                                      context.describe(path))};
  if (cause.provider != nullptr)
    cause.finding.remedies.push_back(
        context.advisor->upgrade(*cause.provider, "upgrade " + cause.provider->name));
  cause.finding.remedies.push_back(
      {"clear the flag in the library", false, {ManualCommand{{"patchelf", "--clear-execstack", path}}}});
  return cause;
}

}  // namespace

std::string LoadContext::describe(const std::string& path) const {
  const Package* owner = owner_of(path);
  return std::string(file_name(path)) + (owner != nullptr ? " (" + owner->label() + ")" : "");
}

std::string damage_key(const Package* owner, const std::string& path) {
  return "damage " + (owner != nullptr ? owner->key : path);
}

LoadCause describe_load_fault(const LoadFault& fault, const LoadContext& context) {
  using Kind = LoadFault::Kind;
  LoadCause cause = fault.kind == Kind::not_found    ? describe_missing_library(fault, context)
                    : fault.kind == Kind::unfit_file ? describe_unfit_file(*fault.provider.file, context)
                    : fault.kind == Kind::executable_stack ? describe_executable_stack(fault, context)
                                                           : describe_stale_library(fault, context);
  if (fault.requester != nullptr) cause.user = context.owner_of(fault.requester->path);
  if (cause.path.empty() && fault.provider.file != nullptr) cause.path = fault.provider.file->path;
  // A package's own damaged file is to be put back, whatever else the machine has.
  const bool is_damage = cause.is_damage && cause.provider != nullptr;
  if (fault.fitting_copy.file != nullptr && fault.provider.file != nullptr && !is_damage)
    explain_shadowing(cause, fault, context);
  if (fault.chain.size() > 1 || (fault.kind == Kind::unfit_file && !fault.chain.empty())) {
    Strings chain;
    for (const std::string& path : fault.chain) chain.emplace_back(file_name(path));
    if (!fault.name.empty()) chain.push_back(fault.name);
    cause.finding.evidence.push_back({"loaded as " + join(chain, " -> ")});
  }
  return cause;
}

}  // namespace stackmend
