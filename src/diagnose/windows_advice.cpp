#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "diagnose/system_advice.h"
#include "knowledge/windows_facts.h"
#include "locate/prefixes.h"

namespace stackmend {
namespace {

std::string backslashed(const std::string& path) { return replace_all(path, "/", "\\"); }

bool ignores_path(const LoadContext& context) {
  if (context.advisor == nullptr) return false;
  const PythonEnvironment& environment = context.advisor->environment();
  return !python_searches_path(environment.interpreter.version,
                               environment.kind == PythonEnvironment::Kind::conda);
}

Remedy supplier_remedy(const DllSupplier& supplier, const LoadContext& context) {
  Remedy remedy{supplier.fix};
  if (supplier.winget.empty()) return remedy;
  const std::string cpu = context.system.architecture();
  const std::string id = supplier.winget + (cpu == "i686" ? ".x86" : cpu == "aarch64" ? ".arm64" : ".x64");
  remedy.actions = {ManualCommand{{"winget", "install", "--exact", "--id", id}}};
  return remedy;
}

std::optional<LoadCause> describe_other_python(const LoadFault& fault, const LoadContext& context) {
  const std::string built_for = python_of_dll(lower(fault.name));
  if (context.advisor == nullptr || fault.requester == nullptr || !contains(built_for, "."))
    return std::nullopt;
  const Interpreter& python = context.advisor->environment().interpreter;
  const std::string own = python.short_version() + (python.abi_flags == "t" ? "t" : "");
  if (built_for == own) return std::nullopt;
  const std::string& path = fault.requester->path;
  LoadCause cause;
  cause.provider = context.owner_of(path);
  cause.path = path;
  cause.key = damage_key(cause.provider, path);
  cause.symptom = compose("{} needs {}", file_name(path), fault.name);
  cause.finding = {.code = Code::python_abi,
                   .subject = cause.provider != nullptr ? cause.provider->name : std::string(file_name(path)),
                   .summary = compose("{} was built for Python {}: it needs {}, and this is Python {}",
                                      context.describe(path), built_for, fault.name, own),
                   .evidence = {{.text = "imports from " + fault.name, .path = path}},
                   .remedies = {cause.provider != nullptr ? context.advisor->reinstall(*cause.provider)
                                                          : Remedy{"build it again with Python " + own}}};
  return cause;
}

LoadCause describe_old_windows(const LoadFault& fault, const LoadContext& context) {
  const bool lacks_dll = fault.kind == LoadFault::Kind::not_found;
  const std::string user = fault.requester != nullptr ? context.describe(fault.requester->path) : "a library";
  const Package* owner = fault.requester != nullptr ? context.owner_of(fault.requester->path) : nullptr;
  LoadCause cause;
  cause.key = "windows";
  cause.symptom =
      lacks_dll
          ? compose("{} needs {}, which came with Windows {}", user, fault.name, fault.missing.front())
          : compose("{} needs {}, which this Windows' {} lacks", user, list_some(fault.missing), fault.name);
  cause.finding = {.code = Code::os_too_old,
                   .subject = fault.name,
                   .summary = "Windows is too old: " + cause.symptom,
                   .remedies = {{"update Windows; never replace its DLLs by hand"}}};
  if (owner != nullptr)
    cause.finding.remedies.push_back(context.advisor->downgrade(*owner, "one that supports this Windows"));
  return cause;
}

// The Visual C++ runtime and its like only ever gain exports, so one that lacks some is old.
LoadCause describe_old_runtime(const LoadFault& fault, const DllSupplier& supplier,
                               const LoadContext& context) {
  const std::string& path = fault.provider.file->path;
  const std::string user = context.describe(fault.requester->path);
  const bool lacks_exports = fault.kind == LoadFault::Kind::missing_symbol;
  LoadCause cause;
  cause.provider = context.owner_of(path);
  cause.key = "stale " + path;
  cause.symptom = lacks_exports ? compose("it lacks {}, which {} needs", list_some(fault.missing), user)
                                : compose("it is version {}, and {} needs {}", fault.offered_versions.front(),
                                          user, fault.missing.front());
  cause.finding = {
      .code = lacks_exports ? Code::symbol_not_found : Code::symbol_version,
      .confidence = lacks_exports ? Confidence::proven : Confidence::likely,
      .subject = fault.name,
      .summary = compose("{} of {} is too old: {}", context.describe(path), supplier.name, cause.symptom),
      .effect = lacks_exports
                    ? ""
                    : "the first lock of a std::mutex crashes; while a DLL starts, that is WinError 1114",
      .evidence = {{.text = fault.loaded_for.empty()
                                ? "is the copy that gets loaded"
                                : "was loaded first, for " + context.describe(fault.loaded_for),
                    .path = path}}};
  std::vector<Remedy>& remedies = cause.finding.remedies;
  if (cause.provider != nullptr) {
    remedies.push_back(context.advisor->upgrade(
        *cause.provider, compose("upgrade {}, which ships the old copy", cause.provider->name)));
  } else {
    if (fault.provider.step != SearchStep::default_directory)
      remedies.push_back({"move this copy away, so that Windows' own is loaded"});
    remedies.push_back(supplier_remedy(supplier, context));
  }
  return cause;
}

// On Unix, conda writes the prefix into binaries. A Windows binary has no room for a longer one.
std::optional<LoadCause> describe_rewritten(const LibraryFile& file, const LoadContext& context) {
  if (context.advisor == nullptr || file.library == nullptr ||
      file.library->defect() != BinaryDefect::malformed)
    return std::nullopt;
  const std::string& prefix = context.advisor->environment().interpreter.base_prefix;
  const auto holds_it = [&] { return contains(file.library->bytes(), prefix); };
  if (prefix.empty() || !ask_if(context.system.machine().files, file.path, {"holds the prefix"}, holds_it))
    return std::nullopt;
  LoadCause cause = describe_unfit_file(file, context);
  cause.never_worked = true;
  cause.finding.summary += ": conda, run on another system, wrote the prefix into it";
  cause.finding.remedies = {
      {"make the environment on Windows, or with micromamba and a short --relocate-prefix"}};
  return cause;
}

class WindowsAdvice : public SystemAdvice {
 public:
  std::optional<LoadCause> describe_own(const LoadFault& fault, const LoadContext& context) const override {
    if (fault.kind == LoadFault::Kind::unfit_file) return describe_rewritten(*fault.provider.file, context);
    if (fault.kind == LoadFault::Kind::not_found)
      return fault.missing.empty() ? describe_other_python(fault, context)
                                   : describe_old_windows(fault, context);
    const std::string name = lower(fault.name);
    if (fault.provider.step == SearchStep::default_directory && is_part_of_windows(name))
      return describe_old_windows(fault, context);
    const DllSupplier* supplier = row_for_library(windows_facts().suppliers, name);
    if (supplier != nullptr && supplier->only_grows) return describe_old_runtime(fault, *supplier, context);
    return std::nullopt;
  }

  // "cudnn64_9.dll" and "libopenblas-3.dll" end in their version.
  LibraryName parse_name(std::string_view file) const override {
    const std::string name = lower(file.substr(0, file.rfind('.')));
    const size_t end = name.find_last_not_of("0123456789") + 1;
    if (end < 2 || end == name.size() || !contains("-_.", name.substr(end - 1, 1)))
      return {name, name + ".dll"};
    return {name.substr(0, end - 1), name.substr(0, end) + "[0-9]*.dll", Version::parse(name.substr(end))};
  }

  std::string describe_search(const LoadFault& /*fault*/, const Strings& directories,
                              const LoadContext& context) const override {
    return compose("searched {}{}{}", list_some(directories, 4),
                   context.system.machine().os == Os::windows
                       ? ", and Windows' own directories"
                       : "; Windows' own directories are not in view (--root), and Windows has no such DLL",
                   ignores_path(context) ? "; from 3.8 on, Python does not search PATH" : "");
  }

  Strings likely_directories(const LoadFault& fault, const LoadContext& context) const override {
    const Machine& machine = context.system.machine();
    Strings directories = split_windows_list(machine.variable("PATH"));
    if (fault.requester != nullptr)
      directories.push_back(compose("{}/bin", parent_path(parent_path(fault.requester->path))));
    if (context.advisor != nullptr) {
      const Interpreter& python = context.advisor->environment().interpreter;
      directories.insert(directories.end(), {python.prefix + "/Library/bin", python.prefix + "/Scripts",
                                             python.prefix + "/bin"});
    }
    for (std::string& each : toolkit_library_directories(machine, Os::windows))
      directories.push_back(std::move(each));
    return directories;
  }

  Remedy put_on_search_path(const std::string& directory, const LoadFault& /*fault*/,
                            const LoadContext& context) const override {
    if (ignores_path(context))
      return {compose("call os.add_dll_directory(r\"{}\") before the import", backslashed(directory))};
    const std::string current = context.system.machine().variable("PATH");
    Remedy remedy{compose("put {} on PATH, or the DLL beside the program", backslashed(directory))};
    // The value of a Unix shell is of no use on Windows.
    if (contains(current, ";"))
      remedy.actions = {SetVariable{"PATH", backslashed(directory) + ";" + current}};
    return remedy;
  }

  void name_supplier(LoadCause& cause, const LoadFault& fault, const LoadContext& context) const override {
    const std::string name = lower(file_name(fault.name));
    Finding& finding = cause.finding;
    if (context.system.machine().os != Os::windows && !contains(fault.name, "/"))
      finding.confidence = Confidence::likely;
    if (const DllSupplier* supplier = row_for_library(windows_facts().suppliers, name)) {
      finding.summary += "; it comes with " + supplier->name;
      finding.remedies.push_back(supplier_remedy(*supplier, context));
    } else if (finding.remedies.empty()) {
      finding.remedies.push_back(
          {is_part_of_windows(name)
               ? "it is a part of Windows that this edition or installation lacks; add that feature"
               : compose(
                     "get {} from those who made {}, and put it beside that; never from a DLL download site",
                     file_name(fault.name),
                     fault.requester != nullptr ? file_name(fault.requester->path) : "the package")});
    }
  }

  Remedy prefer_fitting_copy(const LoadFault& fault, const LoadContext& context) const override {
    const std::string& unfit = fault.provider.file->path;
    if (!fault.loaded_for.empty() && context.advisor != nullptr && fault.requester != nullptr) {
      if (const Package* user = context.owner_of(fault.requester->path);
          user != nullptr && user != context.owner_of(fault.loaded_for))
        return {compose("import {} first, so that its copy is the one that is loaded", user->name)};
    }
    if (fault.provider.step == SearchStep::path_variable)
      return {compose("put {} before {} on PATH",
                      backslashed(std::string(parent_path(fault.fitting_copy.file->path))),
                      backslashed(std::string(parent_path(unfit))))};
    return {compose("move {} away, or put the compatible copy where the search meets it first",
                    backslashed(unfit))};
  }

  std::vector<Action> preload(const Machine& /*machine*/, const std::string& /*path*/) const override {
    return {};
  }
};

}  // namespace

const SystemAdvice& windows_advice() {
  static const WindowsAdvice advice;
  return advice;
}

}  // namespace stackmend
