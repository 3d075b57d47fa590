#include "diagnose/wheel/wheel_check.h"

#include "base/format.h"
#include "base/path.h"
#include "knowledge/native_facts.h"
#include "knowledge/patterns.h"
#include "knowledge/wheel_facts.h"

namespace stackmend::python {
namespace {

Strings dependencies_of(const PackageIndex& packages) {
  Strings keys;
  for (const Requirement& each : packages.requirements_of(packages.packages().front()))
    add_once(keys, each.key());
  return keys;
}

// libcublas comes in nvidia-cublas-cu12, and mkl_rt.dll in mkl.
bool is_named_after(std::string_view library, const std::string& key) {
  const std::vector<std::string_view> words = split(key, '-');
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return word.size() > 2 && !is_one_of(word, {"lib", "python"}) &&
           (library.starts_with(word) || library.starts_with("lib" + std::string(word)));
  });
}

bool comes_with(const std::string& library, const Strings& dependencies) {
  const std::vector<const WheelSupplier*> suppliers = suppliers_of(library);
  return std::any_of(dependencies.begin(), dependencies.end(), [&](const std::string& key) {
    return is_named_after(library, key) ||
           std::any_of(suppliers.begin(), suppliers.end(),
                       [&](const WheelSupplier* row) { return matches_any(row->packages, key); });
  });
}

const WheelSupplier* toolkit_with(const std::string& library) {
  for (const WheelSupplier* row : suppliers_of(library)) {
    if (row->machine_wide) return row;
  }
  return nullptr;
}

void note_toolkits(const Context& context, const Strings& dependencies) {
  const auto holds = [&](std::string_view name) { return !context.packages().libraries_named(name).empty(); };
  std::map<std::string, Strings> wanted;
  for (const LibraryFile* file : libraries_in_wheel(context)) {
    for (const std::string_view needed : file->library->needed()) {
      const std::string name = lower(file_name(needed));
      const WheelSupplier* toolkit =
          holds(file_name(needed)) || comes_with(name, dependencies) ? nullptr : toolkit_with(name);
      if (toolkit != nullptr) add_once(wanted[toolkit->name], name);
    }
  }
  for (const auto& [toolkit, names] : wanted) {
    context.report.unknown.push_back(
        {compose("whether its users have {}", toolkit),
         compose("it needs {}, and no dependency brings that", list_some(names))});
  }
}

// `libtriton.dll` or `libtriton.so` where Windows' Python looks for `libtriton.pyd`.
void point_to_misnamed_file(const Context& context, Cause& cause) {
  const std::string& module = cause.needs.front().what;
  const Package& wheel = context.packages().packages().front();
  const std::string stem = join_path(wheel.directory, replace_all(module, ".", "/")) + ".";
  for (const RecordedFile& file : wheel.files) {
    const bool is_binary = file.path.ends_with(".dll") || file.path.ends_with(".dylib") ||
                           file.path.ends_with(".pyd") || is_shared_library_name(file.path);
    if (!file.path.starts_with(stem) || !is_binary) continue;
    const std::string& suffix = context.world.environment.interpreter.extension_suffixes.back();
    cause.finding.code = Code::python_abi;
    cause.finding.confidence = Confidence::proven;
    cause.finding.summary =
        compose("{} is there as {}, which Python on {} does not import; it must end in {}", module,
                file_name(file.path), label_of(context.os()), suffix);
    cause.finding.evidence.push_back({.text = "has a name that Python does not look for", .path = file.path});
    return;
  }
}

void doubt(Cause& cause, std::string why) {
  if (cause.finding.severity != Severity::error) return;
  cause.finding.severity = Severity::warning;
  cause.finding.confidence = Confidence::possible;
  cause.finding.evidence.push_back({std::move(why)});
}

void weigh_missing_module(const Context& context, const Strings& dependencies, Cause& cause) {
  const Package& wheel = context.packages().packages().front();
  const std::string& module = cause.needs.front().what;
  const Module& top = context.world.finder.find(std::string(before(module, ".")));
  const auto is_sibling = [&](const std::string& key) { return before(key, "-") == before(wheel.key, "-"); };
  if (top.exists()) point_to_misnamed_file(context, cause);
  if (!top.exists()) {
    cause.finding.summary =
        compose("{} imports {}, which it neither holds nor declares", wheel.label(), module);
    cause.finding.remedies = {{compose("declare the package that provides {} as a dependency", module)}};
  }
  if (cause.finding.code != Code::module_not_found || dependencies.empty()) return;
  if (!top.exists() || top.kind == Module::Kind::namespace_package ||
      std::any_of(dependencies.begin(), dependencies.end(), is_sibling))
    doubt(cause, compose("it works if {} brings it along", list_some(dependencies)));
}

// auditwheel and delvewheel put a hash into the name of what they bundle, and delocate a relative path.
bool was_bundled(std::string_view library) {
  constexpr size_t k_shortest_hash = 8;
  const std::string_view stem = before(before(file_name(library), ".so"), ".dll");
  const std::string_view hash = before(stem.substr(stem.rfind('-') + 1), ".");
  return library.starts_with("@loader_path/") ||
         (contains(stem, "-") && hash.size() >= k_shortest_hash &&
          hash.find_first_not_of("0123456789abcdef") == std::string_view::npos);
}

void weigh_for_wheel(const Context& context, const WheelName& name, const Strings& dependencies,
                     Cause& cause) {
  if (cause.needs.empty() || cause.is_damage) return;
  const Need need = cause.needs.front();
  if (need.kind == Need::Kind::module && cause.finding.code == Code::module_not_found)
    weigh_missing_module(context, dependencies, cause);
  if (need.kind == Need::Kind::library && was_bundled(need.what)) {
    // No user can install it, so the part that needs it is broken rather than optional.
    cause.finding.severity = Severity::error;
    cause.is_optional_part = false;
    return;
  }
  if (need.kind == Need::Kind::library && name.platforms.front().starts_with("linux_"))
    doubt(cause, "its tag promises nothing, so it works on a machine that has the library");
  if (need.kind == Need::Kind::library && context.os() == Os::linux &&
      system_library(file_name(need.what)) != nullptr)
    doubt(cause, "many systems have it, but its tag does not allow it to count on that");
  if (need.kind == Need::Kind::symbol && need.source.empty() && !dependencies.empty())
    doubt(cause, compose("it works if a library of {} defines it", list_some(dependencies)));
}

// Empty where the diagnosis has the better words.
std::string publishers_remedy(const Cause& cause, Os os) {
  const Code code = cause.finding.code;
  if (cause.is_damage && code != Code::wrong_architecture)
    return "build the wheel again, and do not edit it afterwards";
  if (code == Code::library_not_found) {
    return compose("put the library into the wheel, with `{}`, or declare the package that has it",
                   os == Os::windows ? "delvewheel repair"
                   : os == Os::macos ? "delocate-wheel"
                                     : "auditwheel repair");
  }
  if (is_one_of(code, {Code::python_abi, Code::wrong_architecture}))
    return "build and name the extension for the Python and the platform that the wheel's tags say";
  if (is_one_of(code, {Code::symbol_not_found, Code::symbol_version, Code::cxx_abi_mismatch}))
    return "ship the very library that it was linked against";
  return code == Code::module_not_found
             ? "add the module to what the build packages, and build the wheel again"
             : "";
}

}  // namespace

std::vector<const LibraryFile*> libraries_in_wheel(const Context& context) {
  std::map<std::string_view, const LibraryFile*> by_path;
  for (const SimulatedProcess& simulated : context.simulation.processes()) {
    for (const LibraryFile* file : simulated.process->libraries_met()) {
      if (file->is_sound()) by_path.emplace(file->path, file);
    }
  }
  std::vector<const LibraryFile*> files;
  files.reserve(by_path.size());
  for (const auto& [path, file] : by_path) files.push_back(file);
  return files;
}

Loader::Supplier wheel_supplier(const Machine& machine, const PythonEnvironment& environment) {
  std::set<std::string> own;
  for (const RecordedFile& file : environment.packages.front().files) own.insert(lower(file_name(file.path)));
  return [own = std::move(own), dependencies = dependencies_of(PackageIndex(machine.files, environment)),
          is_linux = environment.interpreter.os == Os::linux](std::string_view path) {
    const std::string name = lower(file_name(path));
    return !own.contains(name) && ((is_linux && is_part_of_linux(name)) || is_driver_library(name) ||
                                   comes_with(name, dependencies) || toolkit_with(name) != nullptr);
  };
}

void check_wheel(const Context& context, const CheckOptions& options, Causes& causes) {
  const Strings dependencies = dependencies_of(context.packages());
  std::erase_if(causes, [&](const Cause& cause) {
    return cause.finding.code == Code::module_not_found &&
           std::any_of(dependencies.begin(), dependencies.end(),
                       [&](const std::string& key) { return includes(cause.wanted_packages, key); });
  });
  for (Cause& cause : causes) {
    std::vector<Remedy>& remedies = cause.finding.remedies;
    const std::vector<Remedy> for_users = remedies;
    weigh_for_wheel(context, *options.wheel, dependencies, cause);
    const std::string own = remedies == for_users ? publishers_remedy(cause, context.os()) : "";
    std::erase_if(remedies, [&](const Remedy& remedy) { return !own.empty() || !remedy.actions.empty(); });
    if (!own.empty()) remedies.push_back({own});
  }
  check_wheel_tags(context, *options.wheel, causes);
  check_wheel_gpu_code(context, options.gpu.valid() ? options.gpu.get().gpu.nvidia : std::vector<NvidiaGpu>(),
                       causes);
  note_toolkits(context, dependencies);
  if (!dependencies.empty()) {
    context.report.unknown.push_back({compose("what it needs of {}", list_some(dependencies)),
                                      "a wheel is checked without its dependencies"});
  }
}

}  // namespace stackmend::python
