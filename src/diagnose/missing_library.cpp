// The part of load_causes.h for a library that is absent.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/load_causes.h"
#include "diagnose/path_variables.h"
#include "knowledge/native_facts.h"

namespace stackmend {
namespace {

// "libcudnn" for "libcudnn.so.8"
std::string_view stem_of(std::string_view library) { return before(file_name(library), ".so"); }

Strings searched_folders(const LoadFault& fault) {
  Strings folders;
  for (const Candidate& place : fault.search) {
    if (place.step != SearchStep::cache && place.step != SearchStep::default_folder)
      add_once(folders, parent_path(place.file->path));
  }
  return folders;
}

// Files in the places where libraries get installed without the loader being told.
Strings look_around(const std::string& pattern, const LoadFault& fault, const LoadContext& context) {
  const Machine& machine = context.system.machine();
  Strings folders;
  // The exact name is known to be in none of the searched folders.
  for (const Candidate& place : fault.search) {
    if (pattern.ends_with('*'))
      add_once(folders, context.system.machine().files.real_path(std::string(parent_path(place.file->path))));
  }
  if (fault.requester != nullptr) {
    const std::string own(parent_path(fault.requester->path));
    folders.insert(folders.end(), {own, own + "/*", std::string(parent_path(own)) + "/lib*"});
  }
  if (context.advisor != nullptr)
    folders.push_back(context.advisor->environment().interpreter.base_prefix + "/lib");
  for (const char* variable : {"CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH", "LIBTORCH"}) {
    if (machine.variable(variable).starts_with('/')) folders.push_back(machine.variable(variable) + "/lib*");
  }
  const std::string library_path = machine.variable("LD_LIBRARY_PATH");
  for (const std::string_view entry : split(library_path, ':'))
    folders.push_back(likely_spelling(machine, std::string(entry)));
  folders.insert(folders.end(), {"/usr/local/lib", "/usr/local/*/lib*", "/opt/*/lib*"});
  Strings found;
  for (const std::string& folder : context.looks_around ? folders : Strings()) {
    for (const std::string& path :
         folder.starts_with('/') ? machine.files.glob(join_path(folder, pattern)) : Strings())
      add_once(found, path);
  }
  if (context.advisor != nullptr) {
    for (const PackageIndex::Claim& claim : context.advisor->packages().libraries_matching(pattern))
      add_once(found, claim.file->path);
  }
  std::erase_if(found, [&](const std::string& path) {
    return contains(path, "/stubs/") || !context.system.accepts(context.system.store().open(path));
  });
  return found;
}

LoadCause describe_missing_driver(const LoadFault& fault, const std::string& user) {
  LoadCause cause;
  cause.key = "driver";
  cause.missing = fault.name;
  cause.is_never_installed = true;
  cause.symptom = user + " needs it";
  cause.finding = {.code = "driver-missing",
                   .subject = fault.name,
                   .summary = compose("there is no NVIDIA driver: {} needs its {}", user, fault.name),
                   .remedies = {{"install the NVIDIA driver with the system's package manager; start a "
                                 "container with its GPU (docker run --gpus all)"}}};
  return cause;
}

std::optional<PackageIndex::Claim> recorded_but_gone(const LoadFault& fault, const LoadContext& context) {
  if (context.advisor == nullptr) return std::nullopt;
  for (const PackageIndex::Claim& claim :
       context.advisor->packages().libraries_named(file_name(fault.name))) {
    if (!context.system.machine().files.is_file(claim.file->path) && !contains(claim.file->path, "/stubs/"))
      return claim;
  }
  return std::nullopt;
}

void point_to_copy(LoadCause& cause, const std::string& copy, const LoadContext& context) {
  const std::string folder(parent_path(copy));
  const std::string current = context.system.machine().variable("LD_LIBRARY_PATH");
  const Package* owner = context.owner_of(copy);
  cause.finding.evidence.push_back(
      {.text =
           owner != nullptr
               ? compose(
                     "a fitting copy from {}, off the search path; importing that package first may load it",
                     owner->label())
               : "a fitting copy, off the search path",
       .path = copy});
  cause.finding.remedies.push_back(
      {compose("put {} on LD_LIBRARY_PATH", folder),
       true,
       {SetVariable{"LD_LIBRARY_PATH", current.empty() ? folder : folder + ":" + current}}});
}

void point_to_other_version(LoadCause& cause, const LoadFault& fault, const Strings& others,
                            const LoadContext& context) {
  const auto owned = std::find_if(others.begin(), others.end(),
                                  [&](const std::string& path) { return context.owner_of(path) != nullptr; });
  const std::string& other = owned != others.end() ? *owned : others.front();
  cause.finding.summary += compose("; there is only {}", context.describe(other));
  cause.finding.evidence.push_back({.text = "another version, which cannot stand in for it", .path = other});
  if (owned == others.end()) return;
  cause.provider = context.owner_of(other);
  const Package* user = fault.requester != nullptr ? context.owner_of(fault.requester->path) : nullptr;
  cause.is_never_installed =
      user == nullptr || !context.advisor->packages().requires_package(*user, cause.provider->key);
  const auto number = [](std::string_view name) { return Version::parse(after(name, ".so.")); };
  const bool needs_older = number(fault.name) < number(file_name(other));
  cause.finding.remedies.push_back(context.advisor->change(
      *cause.provider, (needs_older ? "<" : ">") + cause.provider->version,
      compose("install a release of {} that has {}", cause.provider->name, fault.name)));
}

void suggest_system_package(LoadCause& cause, const Table& row, const Package* user,
                            const LoadContext& context) {
  if (context.advisor != nullptr && context.advisor->packages().conda_side(user) != nullptr) {
    cause.finding.remedies.push_back(
        context.advisor->install(user, row.text("conda"), "install " + row.text("conda")));
  } else {
    cause.finding.remedies.push_back({"install the system package that has it; on Debian and Ubuntu:",
                                      false,
                                      {ManualCommand{{"sudo", "apt-get", "install", row.text("apt")}}}});
  }
}

}  // namespace

LoadCause describe_missing_library(const LoadFault& fault, const LoadContext& context) {
  const std::string user = fault.requester != nullptr ? context.describe(fault.requester->path) : "it";
  if (is_driver_library(fault.name)) return describe_missing_driver(fault, user);
  const std::string name(file_name(fault.name));
  const std::string needed_by = fault.requester != nullptr ? compose(", which {} needs,", user) : "";
  LoadCause cause;
  Finding& finding = cause.finding = {.code = "library-not-found", .subject = name};
  if (const std::optional<PackageIndex::Claim> gone = recorded_but_gone(fault, context)) {
    cause.provider = context.advisor->packages().python_side(gone->package);
    cause.path = gone->file->path;
    cause.key = damage_key(cause.provider, cause.path);
    cause.symptom = name + " is gone";
    cause.is_damage = true;
    finding.summary = compose("{}{} is gone from {}", name, needed_by, cause.provider->label());
    finding.evidence.push_back(
        {.text = "the package recorded this file, and it is not there", .path = cause.path});
    finding.remedies.push_back(context.advisor->reinstall(*cause.provider));
    return cause;
  }

  cause.key = "library " + name;
  cause.is_never_installed = true;
  cause.symptom = compose("{} needs {}", user, name);
  cause.missing = name;
  cause.wanted_packages = {lower(stem_of(name))};
  finding.summary = compose("{}{} cannot be found", name, needed_by);
  for (const Candidate& place : fault.search) {
    if (place.file->kind != FileKind::broken_link) continue;
    add_once(finding.evidence, Evidence{.text = "a link that leads nowhere", .path = place.file->path});
    cause.is_never_installed = false;
  }
  const Strings folders = searched_folders(fault);
  finding.evidence.push_back(
      {contains(fault.name, "/") ? "it is asked for as " + fault.name
       : folders.empty() ? "searched the system's folders; there is no RPATH, RUNPATH or LD_LIBRARY_PATH"
                         : compose("searched {}, then the system's folders", list_some(folders, 4))});
  const Package* owner = fault.requester != nullptr ? context.owner_of(fault.requester->path) : nullptr;
  if (const Strings copies = look_around(name, fault, context); !copies.empty()) {
    point_to_copy(cause, copies.front(), context);
  } else if (const Strings others = look_around(std::string(stem_of(name)) + ".so.*", fault, context);
             !others.empty()) {
    point_to_other_version(cause, fault, others, context);
  }
  if (const Table* row = system_library(name)) suggest_system_package(cause, *row, owner, context);
  if (finding.remedies.empty())
    finding.remedies.push_back(
        {compose("install the software that provides {}, or put its folder on LD_LIBRARY_PATH", name)});
  return cause;
}

}  // namespace stackmend
