#include "base/format.h"
#include "base/path.h"
#include "diagnose/list_variables.h"
#include "diagnose/macos/macos_refusals.h"
#include "diagnose/path_variables.h"
#include "diagnose/system_advice.h"
#include "knowledge/macos_facts.h"
#include "locate/prefixes.h"
#include "simulate/dyld/dyld_system.h"

namespace stackmend {
namespace {

const DyldSystem& dyld_of(const LoadContext& context) {
  return static_cast<const DyldSystem&>(context.system);
}

class MacosAdvice : public SystemAdvice {
 public:
  std::optional<LoadCause> describe_own(const LoadFault& fault, const LoadContext& context) const override {
    if (fault.kind == LoadFault::Kind::refused) return describe_macos_refusal(fault, context);
    if (fault.kind != LoadFault::Kind::unfit_file) return std::nullopt;
    LoadCause cause = describe_unfit_file(*fault.provider.file, context);
    const LoadedObject* program = dyld_of(context).program();
    if (cause.finding.code != Code::wrong_architecture || program == nullptr) return cause;
    const bool is_translated = dyld_of(context).is_under_rosetta();
    cause.finding.evidence.push_back({.text = compose("runs as {}{}, and so must all that it loads",
                                                      machine_name(Os::macos, context.system.architecture()),
                                                      is_translated ? " under Rosetta" : ""),
                                      .path = program->file().path});
    if (is_translated)
      cause.finding.remedies.push_back(
          {compose("or use an arm64 build of {}", file_name(program->file().path))});
    return cause;
  }

  LibraryName parse_name(std::string_view file) const override {
    const std::string stem(before(file, "."));
    return {stem, stem + ".*dylib", Version::parse(before(after(file, "."), ".dylib"))};
  }

  std::string describe_search(const LoadFault& fault, const Strings& directories,
                              const LoadContext& context) const override {
    const bool lacks_rpath =
        fault.name.starts_with("@rpath/") &&
        std::none_of(fault.search.begin(), fault.search.end(),
                     [](const Candidate& place) { return place.step == SearchStep::rpath; });
    std::string text = compose("it is asked for as {}; {}", fault.name,
                               lacks_rpath           ? "no file that leads to it has an LC_RPATH"
                               : directories.empty() ? "searched the system's directories"
                                                     : "searched " + list_some(directories, 4));
    if (dyld_of(context).program() == nullptr && context.advisor == nullptr &&
        fault.name.starts_with("@rpath/"))
      text += "; a program that loads it may add an LC_RPATH of its own";
    return text;
  }

  Strings likely_directories(const LoadFault& /*fault*/, const LoadContext& context) const override {
    const Machine& machine = context.system.machine();
    Strings directories;
    if (context.advisor != nullptr)
      directories.push_back(context.advisor->environment().interpreter.base_prefix + "/lib");
    for (std::string& each : toolkit_library_directories(machine, Os::macos))
      directories.push_back(std::move(each));
    for (const char* variable : {"DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "LD_LIBRARY_PATH"}) {
      const std::string value = machine.variable(variable);
      for (const std::string_view entry : split(value, ':'))
        directories.insert(directories.end(),
                           {std::string(entry), likely_spelling(machine, std::string(entry))});
    }
    const Strings& installed = macos_facts().package_folders;
    directories.insert(directories.end(), installed.begin(), installed.end());
    return directories;
  }

  // DYLD_LIBRARY_PATH would also replace the system's libraries with those of the same name in the directory.
  Remedy put_on_search_path(const std::string& directory, const LoadFault& fault,
                            const LoadContext& context) const override {
    if (dyld_of(context).why_variables_are_ignored().empty()) {
      const std::string current = context.system.machine().variable("DYLD_FALLBACK_LIBRARY_PATH");
      return {
          compose(
              "put {} on DYLD_FALLBACK_LIBRARY_PATH; a script that /bin/sh or /usr/bin/env starts loses it",
              directory),
          true,
          {SetVariable{"DYLD_FALLBACK_LIBRARY_PATH",
                       directory + ":" + (current.empty() ? "/usr/local/lib:/usr/lib" : current)}}};
    }
    if (fault.requester == nullptr) return {compose("open it by its path in {}", directory)};
    const std::string& user = fault.requester->path;
    return {compose("write its path into {}, and sign that again", file_name(user)),
            false,
            {ManualCommand{{"install_name_tool", "-change", fault.name,
                            join_path(directory, file_name(fault.name)), user}},
             ManualCommand{{"codesign", "--force", "--sign", "-", user}}}};
  }

  void name_supplier(LoadCause& cause, const LoadFault& fault, const LoadContext& context) const override {
    const Machine& machine = context.system.machine();
    const std::string& why_ignored = dyld_of(context).why_variables_are_ignored();
    if (!why_ignored.empty() &&
        !(machine.variable("DYLD_LIBRARY_PATH") + machine.variable("DYLD_FALLBACK_LIBRARY_PATH")).empty())
      cause.finding.evidence.push_back({"the DYLD_ variables are set and have no effect: " + why_ignored});
    const std::string_view name = file_name(fault.name);
    const MacosSupplier* row = macos_library_supplier(name);
    // Homebrew's install names have the formula in them.
    const bool is_from_homebrew =
        fault.name.starts_with("/opt/homebrew/opt/") || fault.name.starts_with("/usr/local/opt/");
    const std::string formula(is_from_homebrew ? before(after(fault.name.substr(1), "/opt/"), "/")
                              : row != nullptr ? row->brew
                                               : std::string_view());
    const Package* user = fault.requester != nullptr ? context.owner_of(fault.requester->path) : nullptr;
    std::vector<Remedy>& remedies = cause.finding.remedies;
    if (row != nullptr && context.advisor != nullptr &&
        context.advisor->packages().conda_side(user) != nullptr) {
      remedies.push_back(context.advisor->install(user, row->conda, "install " + row->conda));
    } else if (!formula.empty() && is_letter(formula[0])) {
      remedies.push_back({"install it with Homebrew", false, {ManualCommand{{"brew", "install", formula}}}});
    } else if (remedies.empty()) {
      remedies.push_back({compose("install the software that provides {}, or put the file back", name)});
    }
  }

  Remedy prefer_fitting_copy(const LoadFault& fault, const LoadContext& context) const override {
    if (fault.provider.step != SearchStep::library_path)
      return {"have the compatible copy loaded first", false,
              preload(context.system.machine(), fault.fitting_copy.file->path)};
    return take_off_variable(context.system.machine(), "DYLD_LIBRARY_PATH",
                             std::string(parent_path(fault.provider.file->path)));
  }

  // A two-level symbol ignores an inserted library, and DYLD_LIBRARY_PATH outranks every install name.
  std::vector<Action> preload(const Machine& machine, const std::string& path) const override {
    return {with_entry_first(machine, "DYLD_LIBRARY_PATH", std::string(parent_path(path)))};
  }
};

}  // namespace

const SystemAdvice& macos_advice() {
  static const MacosAdvice advice;
  return advice;
}

}  // namespace stackmend
