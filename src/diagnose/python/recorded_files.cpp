// Files that a package recorded, and that are gone or cut short.
#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "diagnose/python/context.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

// Slim images drop tests, headers and documents on purpose, and lose nothing by it.
bool is_used_at_run_time(const Package& package, const std::string& path, Os os) {
  if (package.kind == Package::Kind::python && !is_inside(path, package.directory)) return false;
  const std::vector<std::string_view> parts = split(relative_path(path, package.directory), '/');
  return std::none_of(parts.begin(), parts.end(), [&](std::string_view part) {
    if (part == "bin" && is_library_name(path, Os::windows) && os == Os::windows) return false;
    return part == "stubs" || is_outside_library(before(part, ".py"));
  });
}

bool is_code(const Package& package, const std::string& path, Os os) {
  return (path.ends_with(".py") || is_library_name(path, os)) && is_used_at_run_time(package, path, os);
}

// Models, tables and the like in a Python package's directory.
bool is_data(const Package& package, const std::string& path, Os os) {
  return contains(path, "-packages/") && !contains(path, "-info/") && !is_code(package, path, os) &&
         is_used_at_run_time(package, path, os);
}

// Signing and renaming its imports resize a DLL too, but it still calls itself by the start of its name.
bool is_another_dll(const LibraryFile& file) {
  const std::string own = lower(file.library->own_name());
  return !own.empty() && !contains(lower(file_name(file.path)), own.substr(0, own.find_first_of(".-")));
}

bool is_cut_short(const Context& context, const RecordedFile& file, uint64_t size) {
  // Stripping shrinks a library and editing a module, so the contents have to show the cut.
  if (is_library_name(file.path, context.os())) {
    const LibraryFile& library = context.world.libraries.open(file.path);
    if (context.os() != Os::windows) return !library.is_sound();
    // Windows passes over a DLL for another CPU, so no load may have named it.
    return !context.world.system.accepts(library) || is_another_dll(library);
  }
  return size < file.size && ask_if(context.files(), file.path, {"is cut short"}, [&] {
           const std::string source = context.files().read(file.path).value_or("\n");
           return !source.ends_with('\n') || parse(source).error_line != 0;
         });
}

// A whole library, which Python imports and which is not that module. Stripping leaves the entry point in.
bool is_another_library(const Context& context, const std::string& path) {
  if (!is_library_name(path, context.os())) return false;
  const LibraryFile& file = context.world.libraries.open(path);
  const std::string stem(before(file_name(path), "."));
  const auto is_entry = [&](const char* prefix) { return file.library->exports(prefix + stem); };
  if (!context.world.system.accepts(file) || is_entry("PyInit_") || is_entry("PyModExport_") ||
      is_entry("init"))
    return false;
  return std::ranges::any_of(context.simulation.processes(), [&](const SimulatedProcess& simulated) {
    return std::ranges::any_of(simulated.process->modules(),
                               [&](const Module* module) { return module->path == path; });
  });
}

Cause describe_gone(const Context& context, const Package& owner,
                    const std::vector<const RecordedFile*>& gone, bool is_code) {
  const auto library = std::find_if(gone.begin(), gone.end(),
                                    [&](auto* file) { return is_library_name(file->path, context.os()); });
  const std::string& path = (library != gone.end() && is_code ? *library : gone.front())->path;
  const std::string shown(relative_path(path, owner.directory));
  const std::string files = gone.size() == 1
                                ? shown + " is"
                                : compose("{} and {} are", shown, count_of(gone.size() - 1, "more file"));
  return {
      .finding = {.code = !is_code                ? Code::corrupt_file
                          : library != gone.end() ? Code::library_not_found
                                                  : Code::module_not_found,
                  .severity = is_code ? Severity::error : Severity::warning,
                  .subject = owner.name,
                  .summary = compose("{} gone from {}", files, owner.label()),
                  .evidence = {{.text = "the package recorded this file, and it is not there", .path = path}},
                  .remedies = {context.advisor.reinstall(owner)}},
      .key = damage_key(&owner, path),
      .rank = Rank::unreached,
      .provider = &owner,
      .path = path,
      .symptom = gone.size() > 1 ? count_of(gone.size(), "recorded file") + " are gone" : "",
      .is_damage = true};
}

Cause describe_cut(const Context& context, const Package& owner, const RecordedFile& file, uint64_t size) {
  Cause cause = is_library_name(file.path, context.os())
                    ? describe_unfit_file(context.world.libraries.open(file.path), context.loading())
                    : Cause();
  if (is_another_library(context, file.path)) {
    cause.symptom = compose("{} is another file", file_name(file.path));
    cause.finding.summary = compose("{} has been replaced by a library that is not this module",
                                    context.loading().describe(file.path));
    cause.finding.effect = "its import fails with \"dynamic module does not define module export function\"";
  }
  if (cause.key.empty()) {
    cause.symptom = compose("{} is cut short", relative_path(file.path, owner.directory));
    cause.finding = {
        .code = Code::corrupt_file,
        .subject = owner.name,
        .summary = compose("{} of {} is cut short", relative_path(file.path, owner.directory), owner.label()),
        .remedies = {context.advisor.reinstall(owner)}};
  }
  cause.finding.evidence = {
      {.text = compose("has {} bytes, and the package recorded {}", size, *file.size), .path = file.path}};
  cause.key = damage_key(&owner, file.path);
  cause.provider = &owner;
  cause.path = file.path;
  cause.is_damage = true;
  const bool is_reached = context.simulation.has_reached(file.path);
  // A module that is cut short is the root of whatever else its import shows.
  cause.rank = is_reached && file.path.ends_with(".py") ? Rank::surroundings : Rank::unreached;
  if (!context.simulation.covers_everything() && !is_reached) cause.finding.severity = Severity::warning;
  return cause;
}

void check_package(const Context& context, const Package& recorder, const Damage& damage, Causes& causes) {
  const Package& owner = *context.packages().python_side(&recorder);
  // The record that an interrupted upgrade left behind claims nothing.
  const auto is_own = [&](const RecordedFile* file) {
    return context.packages().claim_on(file->path).package == &recorder;
  };
  std::vector<const RecordedFile*> code;
  std::vector<const RecordedFile*> data;
  const CaseBlindFinder finder(context.files());
  for (const RecordedFile* file : damage.gone) {
    // Packages that spell one directory in different cases share it there.
    if (context.os() != Os::linux && finder.spelling(file->path) != file->path &&
        context.files().is_file(finder.spelling(file->path)))
      continue;
    if (is_own(file) && is_code(recorder, file->path, context.os())) code.push_back(file);
    if (is_own(file) && is_data(recorder, file->path, context.os())) data.push_back(file);
  }
  if (!code.empty() || !data.empty()) {
    causes.push_back(describe_gone(context, owner, code.empty() ? data : code, !code.empty()));
    if (!context.simulation.covers_everything()) causes.back().finding.severity = Severity::warning;
  }
  for (const auto& [file, size] : damage.resized) {
    const bool is_cut_data = size < file->size && is_data(recorder, file->path, context.os()) &&
                             !context.packages().is_claimed_twice(file->path);
    const bool is_bad_code = is_code(recorder, file->path, context.os()) &&
                             (is_cut_short(context, *file, size) || is_another_library(context, file->path));
    if (!is_own(file) || !(is_cut_data || is_bad_code)) continue;
    // What a link leads to is its own recorder's matter.
    const Package* behind_link = context.packages().claim_on(context.files().real_path(file->path)).package;
    if (behind_link != nullptr && behind_link != &recorder) continue;
    causes.push_back(describe_cut(context, owner, *file, size));
    if (is_cut_data) causes.back().finding.severity = Severity::warning;
  }
}

}  // namespace

// The names that a module lost when it was cut short would pass for drift.
void check_cut_modules(Causes& causes) {
  std::map<std::string, std::string> key_by_path;
  for (const Cause& cause : causes) {
    if (cause.is_damage && cause.path.ends_with(".py")) key_by_path[cause.path] = cause.key;
  }
  for (Cause& cause : causes) {
    if (cause.finding.code == Code::api_drift && key_by_path.contains(cause.path))
      cause.key = key_by_path[cause.path];
  }
}

// The symbols that a replaced library lacks would pass for a release that does not fit.
void check_replaced_libraries(Causes& causes) {
  const auto is_symptom_of = [](const Cause& root, const Cause& other) {
    return root.is_damage && root.finding.code == Code::corrupt_file && !other.is_damage &&
           other.path == root.path &&
           is_one_of(other.finding.code, {Code::symbol_not_found, Code::library_shadowed, Code::python_abi});
  };
  const auto has_symptom = [&](const Cause& root) {
    return std::ranges::any_of(causes, [&](const Cause& other) { return is_symptom_of(root, other); });
  };
  for (auto found = std::ranges::find_if(causes, has_symptom); found != causes.end();
       found = std::ranges::find_if(causes, has_symptom)) {
    Cause root = std::move(*found);
    causes.erase(found);
    absorb(root, causes, [&](const Cause& other) { return is_symptom_of(root, other); });
    causes.push_back(std::move(root));
  }
}

Causes check_recorded_files(const Context& context, const std::vector<Damage>& damage) {
  Causes causes;
  for (size_t i = 0; i < damage.size(); ++i)
    check_package(context, context.packages().packages()[i], damage[i], causes);
  return causes;
}

}  // namespace stackmend::python
