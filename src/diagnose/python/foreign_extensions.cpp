// Extension modules whose file names say that they were built for another Python, CPU or system.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/python/context.h"

namespace stackmend::python {
namespace {

struct Mismatch {
  Code code;
  std::string built_for;
  std::string here;
};

// Compares ".cp310-win_amd64.pyd" with the interpreter's own suffix.
std::optional<Mismatch> mismatch_on_windows(const Interpreter& python, std::string_view file) {
  const std::string own_platform(before(after(python.extension_suffixes.front(), "-"), ".pyd"));
  if (contains(file, ".cpython-") || contains(file, ".abi3."))
    return Mismatch{Code::wrong_architecture, contains(file, "-darwin") ? "macOS" : "Linux or macOS",
                    "Windows"};
  const std::string_view tag = before(after(file, ".cp"), ".pyd");
  if (tag.size() < 2 || !is_digit(tag[0])) return std::nullopt;
  const std::string version = compose("{}.{}", tag[0], before(tag.substr(1), "-"));
  const std::string own_version = python.short_version() + (python.abi_flags == "t" ? "t" : "");
  if (version != own_version) return Mismatch{Code::python_abi, "Python " + version, "Python " + own_version};
  if (after(tag, "-") == own_platform) return std::nullopt;
  return Mismatch{Code::wrong_architecture, std::string(after(tag, "-")), own_platform};
}

// Compares ".cpython-310-x86_64-linux-gnu.so" with the interpreter's own suffix.
std::optional<Mismatch> mismatch_of(const Context& context, std::string_view file) {
  const Interpreter& python = context.world.environment.interpreter;
  if (python.os == Os::windows) return mismatch_on_windows(python, file);
  const std::string own_platform(before(after(after(python.extension_suffixes.front(), "-"), "-"), ".so"));
  if (file.ends_with(".pyd")) return Mismatch{Code::wrong_architecture, "Windows", own_platform};
  const std::string_view tag = before(after(file, ".cpython-"), ".so");
  if (tag.size() < 2 || !is_digit(tag[0])) return std::nullopt;
  const std::string version = compose("{}.{}", tag[0], before(tag.substr(1), "-"));
  const std::string own_version = python.short_version() + python.abi_flags;
  if (version != own_version) return Mismatch{Code::python_abi, "Python " + version, "Python " + own_version};
  // A variant such as MPI.mpich.cpython-311-....so, which its package chooses by itself.
  if (after(tag, "-") == own_platform) return std::nullopt;
  return Mismatch{Code::wrong_architecture, std::string(after(tag, "-")), own_platform};
}

Cause describe(const Context& context, const NativeFile& file, const Mismatch& mismatch) {
  const Package* owner = context.packages().owner_of(file.path);
  const std::string package = owner != nullptr ? owner->label() : std::string(before(file.module, "."));
  return {.finding = {.code = mismatch.code,
                      .subject = owner != nullptr ? owner->name : package,
                      .summary =
                          compose("{} was built for {}, and this is {}: its extension {} cannot be imported",
                                  package, mismatch.built_for, mismatch.here, file.module),
                      .evidence = {{.text = "this interpreter looks for " + file.stem +
                                            context.world.environment.interpreter.extension_suffixes.front(),
                                    .path = file.path}},
                      .remedies = {owner != nullptr ? context.advisor.reinstall(*owner)
                                                    : Remedy{"build it again with this interpreter"}}},
          .key = "foreign " + package,
          .rank = Rank::partial,
          .provider = owner,
          .path = file.path};
}

// A build for Unix names its extension .so, and CMake a library for Windows .dll.
std::optional<Cause> describe_misnamed(const Context& context, const NativeFile& file) {
  const std::string_view name = file_name(file.path);
  if (context.os() != Os::windows || (name != file.stem + ".dll" && name != file.stem + ".so"))
    return std::nullopt;
  const LibraryFile& opened = context.world.libraries.open(file.path);
  if (opened.library != nullptr && opened.library->bytes().starts_with("\177ELF"))
    return describe(context, file, {Code::wrong_architecture, "Linux", "Windows"});
  if (!opened.is_sound() || !opened.library->exports("PyInit_" + file.stem)) return std::nullopt;
  Cause cause = describe(context, file, {Code::python_abi});
  cause.finding.summary =
      compose("{} cannot be imported: its file is named {}, and Python on Windows loads only .pyd",
              file.module, context.loading().describe(file.path));
  cause.finding.remedies = {{compose("rename it to {}.pyd, and have its build do so", file.stem)}};
  return cause;
}

std::vector<NativeFile> loose_extensions(const Context& context) {
  std::vector<NativeFile> files;
  for (const PathEntry& entry : context.world.environment.search_path) {
    if (entry.origin == PathEntry::Origin::working_directory ||
        entry.origin == PathEntry::Origin::standard_library)
      continue;
    for (const DirectoryEntry& each : context.world.finder.listing(entry.directory).value_or(Listing())) {
      const std::string stem(before(each.name, "."));
      if (contains(each.name, ".cpython-") || (context.os() == Os::windows && each.name.ends_with(".pyd")))
        files.push_back({join_path(entry.directory, each.name), stem, stem});
    }
  }
  return files;
}

// Some packages ship a build for every Python and choose among them. Where none fits, or where an import
// misses one, the package was installed by another interpreter.
void check_files(const Context& context, const std::vector<NativeFile>& files, bool are_one_package,
                 Causes& causes) {
  const ModuleFinder& finder = context.world.finder;
  const bool has_fitting =
      are_one_package && std::any_of(files.begin(), files.end(), [&](const NativeFile& file) {
        return file.path.ends_with(context.world.environment.interpreter.extension_suffixes.front());
      });
  for (const NativeFile& file : files) {
    if (file.is_test || file.module.empty() || !finder.extension_name(file_name(file.path)).empty()) continue;
    const std::optional<Mismatch> mismatch = mismatch_of(context, file_name(file.path));
    const Module& module = finder.find(file.module);
    if (module.exists() && module.kind != Module::Kind::namespace_package) continue;
    std::optional<Cause> described =
        mismatch ? describe(context, file, *mismatch) : describe_misnamed(context, file);
    if (!described) continue;
    Cause& cause = *described;
    const size_t known_causes = causes.size();
    // Another Python's build has taken the place of the recorded one, so that is not merely gone.
    const bool is_replacement =
        !has_fitting && std::ranges::count(files, file.module, &NativeFile::module) == 1;
    const std::string own_build = join_path(
        parent_path(file.path), file.stem + context.world.environment.interpreter.extension_suffixes.front());
    absorb(cause, causes, [&](const Cause& other) {
      return other.is_damage ? is_replacement && (other.missing == file.module || other.path == own_build)
                             : other.missing == file.module;
    });
    const bool is_missed = causes.size() < known_causes;
    const auto is_for_here = [&](const NativeFile& each) { return is_library_name(each.path, context.os()); };
    const bool is_other_systems_part =
        !is_for_here(file) && std::any_of(files.begin(), files.end(), is_for_here);
    if (is_missed || (context.simulation.covers_everything() && !has_fitting && !is_other_systems_part &&
                      (mismatch || cause.finding.code == Code::python_abi)))
      causes.push_back(std::move(cause));
  }
}

}  // namespace

void check_foreign_extensions(const Context& context, Causes& causes) {
  std::vector<const Module*> tops;
  for (const SimulatedProcess& simulated : context.simulation.processes()) {
    if (simulated.unit.top != nullptr) tops.push_back(simulated.unit.top);
    for (const Occurrence& occurrence : simulated.occurrences) {
      const Module* provider = occurrence.fault().provider;
      if (provider != nullptr && !context.simulation.covers_everything())
        add_once(tops, &context.world.finder.find(std::string(provider->top_name())));
    }
  }
  for (const Module* top : tops) {
    // A checkout's stale builds are check_shadowing's matter.
    if (!top->comes_from(PathEntry::Origin::working_directory))
      check_files(context, context.world.contents_of(*top).native_files, true, causes);
  }
  check_files(context, loose_extensions(context), false, causes);
}

}  // namespace stackmend::python
