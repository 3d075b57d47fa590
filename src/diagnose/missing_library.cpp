// The part of load_causes.h for a library that is absent.
#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "diagnose/system_advice.h"
#include "knowledge/native_facts.h"

namespace stackmend {
namespace {

Strings searched_directories(const LoadFault& fault) {
  Strings directories;
  for (const Candidate& place : fault.search) {
    if (place.step != SearchStep::cache && place.step != SearchStep::default_directory)
      add_once(directories, parent_path(place.file->path));
  }
  return directories;
}

// Files in the places where libraries get installed without the loader being told.
Strings copies_nearby(const std::string& pattern, const LoadFault& fault, const LoadContext& context) {
  const Machine& machine = context.system.machine();
  Strings directories;
  // The exact name is known to be in none of the searched directories.
  for (const Candidate& place : fault.search) {
    if (contains(pattern, "*"))
      add_once(directories,
               context.system.machine().files.real_path(std::string(parent_path(place.file->path))));
  }
  if (fault.requester != nullptr) {
    const std::string own(parent_path(fault.requester->path));
    directories.insert(directories.end(), {own, own + "/*", std::string(parent_path(own)) + "/lib*"});
  }
  for (std::string& directory : advice_for(context.system.os()).likely_directories(fault, context))
    directories.push_back(std::move(directory));
  Strings found;
  for (const std::string& directory : directories) {
    for (const std::string& path :
         directory.starts_with('/') ? machine.files.glob(join_path(directory, pattern)) : Strings())
      add_once(found, path);
  }
  return found;
}

// The same and the packages' own, as far as they fit.
Strings look_around(const std::string& pattern, const LoadFault& fault, const LoadContext& context) {
  const auto write = [](const Strings& paths) { return join(paths, "\n"); };
  const auto read = [](std::string_view text) {
    const std::vector<std::string_view> paths = split_lines(text);
    return Strings(paths.begin(), paths.end());
  };
  Strings found =
      !context.looks_around
          ? Strings()
          : ask(
                context.system.machine().files, fault.requester != nullptr ? fault.requester->path : "/",
                {"is near", pattern, /*is_detail=*/true},
                [&] { return copies_nearby(pattern, fault, context); }, write, read);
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
  cause.finding = {.code = Code::driver_missing,
                   .subject = fault.name,
                   .summary = compose("there is no NVIDIA driver: {} needs its {}", user, fault.name),
                   .remedies = {{"install the NVIDIA driver with the system's package manager; start a "
                                 "container with its GPU (docker run --gpus all)"}}};
  if (is_library_name(fault.name, Os::windows))
    cause.finding.remedies = {{"install the NVIDIA driver for this GPU"}};
  return cause;
}

std::optional<PackageIndex::Claim> recorded_but_gone(const LoadFault& fault, const LoadContext& context) {
  if (context.advisor == nullptr) return std::nullopt;
  for (const PackageIndex::Claim& claim :
       context.advisor->packages().libraries_named(file_name(fault.name))) {
    const FileView& files = context.system.machine().files;
    if (files.is_file(claim.file->path) || contains(claim.file->path, "/stubs/")) continue;
    const PackageIndex::Claim behind_link =
        context.advisor->packages().claim_on(files.real_path(claim.file->path));
    return behind_link.package != nullptr ? behind_link : claim;
  }
  return std::nullopt;
}

void point_to_copy(LoadCause& cause, const std::string& copy, const LoadFault& fault,
                   const LoadContext& context) {
  const std::string directory(parent_path(copy));
  const Package* owner = context.owner_of(copy);
  cause.finding.evidence.push_back({.text = owner != nullptr
                                                ? compose("a compatible copy from {}, off the search path; "
                                                          "importing that package first may load it",
                                                          owner->label())
                                                : "a compatible copy, off the search path",
                                    .path = copy});
  cause.finding.remedies.push_back(
      advice_for(context.system.os()).put_on_search_path(directory, fault, context));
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
  const auto number = [&](std::string_view path) {
    return advice_for(context.system.os()).parse_name(file_name(path)).version;
  };
  const bool needs_older = number(fault.name) < number(other);
  cause.finding.remedies.push_back(context.advisor->change(
      *cause.provider, (needs_older ? "<" : ">") + cause.provider->version,
      compose("install a version of {} that has {}", cause.provider->name, fault.name)));
}

}  // namespace

LoadCause describe_missing_library(const LoadFault& fault, const LoadContext& context) {
  const std::string user = fault.requester != nullptr ? context.describe(fault.requester->path) : "it";
  if (is_driver_library(context.system.os() == Os::windows ? lower(fault.name) : fault.name))
    return describe_missing_driver(fault, user);
  const std::string name(file_name(fault.name));
  const std::string needed_by = fault.requester != nullptr ? compose(", which {} needs,", user) : "";
  LoadCause cause;
  Finding& finding = cause.finding = {.code = Code::library_not_found, .subject = name};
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

  const SystemAdvice& advice = advice_for(context.system.os());
  const SystemAdvice::LibraryName parts = advice.parse_name(name);
  cause.key = "library " + name;
  cause.is_never_installed = true;
  cause.symptom = compose("{} needs {}", user, name);
  cause.missing = name;
  cause.wanted_packages = {lower(parts.stem)};
  finding.summary = compose("{}{} cannot be found", name, needed_by);
  for (const Candidate& place : fault.search) {
    if (place.file->kind != FileKind::broken_link) continue;
    add_once(finding.evidence, Evidence{.text = "a link that leads nowhere", .path = place.file->path});
    cause.is_never_installed = false;
  }
  const Strings directories = searched_directories(fault);
  finding.evidence.push_back({contains(fault.name, "/") && !fault.name.starts_with('@')
                                  ? "it is asked for as " + fault.name
                                  : advice.describe_search(fault, directories, context)});
  if (const Strings copies = look_around(name, fault, context); !copies.empty()) {
    point_to_copy(cause, copies.front(), fault, context);
  } else if (const Strings others = look_around(parts.any_version, fault, context); !others.empty()) {
    point_to_other_version(cause, fault, others, context);
  }
  advice.name_supplier(cause, fault, context);
  return cause;
}

}  // namespace stackmend
