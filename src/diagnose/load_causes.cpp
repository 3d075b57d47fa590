#include "diagnose/load_causes.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/system_advice.h"

namespace stackmend {
namespace {

std::string_view how_found(SearchStep step, Os os) {
  switch (step) {
    case SearchStep::rpath:
      return "an RPATH";
    case SearchStep::library_path:
      return os == Os::macos ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
    case SearchStep::runpath:
      return "the RUNPATH";
    case SearchStep::cache:
      return "ld.so.cache";
    case SearchStep::default_directory:
      return "the default directories";
    case SearchStep::own_directory:
      return "the directory of the DLL that is opened";
    case SearchStep::program_directory:
      return "the program's directory";
    case SearchStep::added_directory:
      return "a directory that a package added";
    case SearchStep::conda_directory:
      return "conda's own directories";
    case SearchStep::working_directory:
      return "the working directory";
    case SearchStep::path_variable:
      return "PATH";
    case SearchStep::path:
      break;
  }
  return "its path";
}

void explain_shadowing(LoadCause& cause, const LoadFault& fault, const LoadContext& context) {
  const std::string& unfit = fault.provider.file->path;
  const std::string& fitting = fault.fitting_copy.file->path;
  Finding& finding = cause.finding;
  finding.evidence.insert(finding.evidence.begin(), {finding.summary});
  finding.code = Code::library_shadowed;
  finding.subject = fault.name;
  finding.summary = compose("an incompatible {} in {} shadows the compatible one in {}", fault.name,
                            parent_path(unfit), parent_path(fitting));
  if (!fault.missing.empty() && fault.kind == LoadFault::Kind::missing_version)
    finding.summary += ", which has " + fault.missing.back();
  finding.evidence.push_back(
      {.text = fault.loaded_for.empty()
                   ? compose("found first, through {}", how_found(fault.provider.step, context.system.os()))
                   : compose("already loaded, for {}", context.describe(fault.loaded_for)),
       .path = unfit});
  finding.evidence.push_back({.text = compose("fits, and is on the search path through {}",
                                              how_found(fault.fitting_copy.step, context.system.os())),
                              .path = fitting});
  // Upgrading a package that owns the incompatible copy lasts; a variable must be set again in every shell.
  const bool has_lasting_remedy = cause.provider != nullptr &&
                                  fault.provider.step != SearchStep::library_path &&
                                  fault.provider.step != SearchStep::path_variable;
  if (cause.provider == nullptr) finding.remedies.clear();
  finding.remedies.insert(has_lasting_remedy ? finding.remedies.end() : finding.remedies.begin(),
                          advice_for(context.system.os()).prefer_fitting_copy(fault, context));
  cause.key = "shadow " + std::string(parent_path(unfit));
}

}  // namespace

const Package* LoadContext::owner_of_contents(const std::string& path) const {
  const Package* owner = owner_of(system.machine().files.real_path(path));
  return owner != nullptr ? owner : owner_of(path);
}

std::string LoadContext::describe(const std::string& path) const {
  const Package* owner = owner_of(path);
  return std::string(file_name(path)) + (owner != nullptr ? " (" + owner->label() + ")" : "");
}

std::string damage_key(const Package* owner, const std::string& path) {
  return "damage " + (owner != nullptr ? owner->key : path);
}

LoadCause describe_load_fault(const LoadFault& fault, const LoadContext& context) {
  using Kind = LoadFault::Kind;
  std::optional<LoadCause> own = advice_for(context.system.os()).describe_own(fault, context);
  LoadCause cause = own                              ? std::move(*own)
                    : fault.kind == Kind::not_found  ? describe_missing_library(fault, context)
                    : fault.kind == Kind::unfit_file ? describe_unfit_file(*fault.provider.file, context)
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
