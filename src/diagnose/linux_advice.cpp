#include "base/format.h"
#include "base/path.h"
#include "diagnose/list_variables.h"
#include "diagnose/path_variables.h"
#include "diagnose/system_advice.h"
#include "knowledge/native_facts.h"
#include "locate/prefixes.h"

namespace stackmend {
namespace {

class LinuxAdvice : public SystemAdvice {
 public:
  std::optional<LoadCause> describe_own(const LoadFault& fault, const LoadContext& context) const override {
    if (fault.kind != LoadFault::Kind::executable_stack) return std::nullopt;
    const std::string& path = fault.provider.file->path;
    LoadCause cause;
    cause.provider = context.owner_of(path);
    cause.key = "stack " + path;
    cause.finding = {.code = Code::blocked_by_os,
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

  LibraryName parse_name(std::string_view file) const override {
    const std::string stem(before(file, ".so"));
    return {stem, stem + ".so.*", Version::parse(after(file, ".so."))};
  }

  std::string describe_search(const LoadFault& /*fault*/, const Strings& directories,
                              const LoadContext& /*context*/) const override {
    return directories.empty()
               ? "searched the system's directories; there is no RPATH, RUNPATH or LD_LIBRARY_PATH"
               : compose("searched {}, then the system's directories", list_some(directories, 4));
  }

  Strings likely_directories(const LoadFault& /*fault*/, const LoadContext& context) const override {
    const Machine& machine = context.system.machine();
    Strings directories;
    if (context.advisor != nullptr)
      directories.push_back(context.advisor->environment().interpreter.base_prefix + "/lib");
    for (std::string& each : toolkit_library_directories(machine, Os::linux))
      directories.push_back(std::move(each));
    const std::string library_path = machine.variable("LD_LIBRARY_PATH");
    for (const std::string_view entry : split(library_path, ':'))
      directories.push_back(likely_spelling(machine, std::string(entry)));
    directories.insert(directories.end(), {"/usr/local/lib", "/usr/local/*/lib*", "/opt/*/lib*"});
    return directories;
  }

  Remedy put_on_search_path(const std::string& directory, const LoadFault& /*fault*/,
                            const LoadContext& context) const override {
    return {compose("put {} on LD_LIBRARY_PATH", directory),
            true,
            {with_entry_first(context.system.machine(), "LD_LIBRARY_PATH", directory)}};
  }

  void name_supplier(LoadCause& cause, const LoadFault& fault, const LoadContext& context) const override {
    const std::string_view name = file_name(fault.name);
    const Package* user = fault.requester != nullptr ? context.owner_of(fault.requester->path) : nullptr;
    std::vector<Remedy>& remedies = cause.finding.remedies;
    if (const SystemLibrary* row = system_library(name); row == nullptr) {
      if (remedies.empty())
        remedies.push_back({compose(
            "install the software that provides {}, or put its directory on LD_LIBRARY_PATH", name)});
    } else if (context.advisor != nullptr && context.advisor->packages().conda_side(user) != nullptr) {
      remedies.push_back(context.advisor->install(user, row->conda, "install " + row->conda));
    } else {
      remedies.push_back({"install the system package that has it; on Debian and Ubuntu:",
                          false,
                          {ManualCommand{{"sudo", "apt-get", "install", row->apt}}}});
    }
  }

  Remedy prefer_fitting_copy(const LoadFault& fault, const LoadContext& context) const override {
    const Machine& machine = context.system.machine();
    const std::string& unfit = fault.provider.file->path;
    if (fault.provider.step == SearchStep::library_path)
      return take_off_variable(machine, "LD_LIBRARY_PATH", std::string(parent_path(unfit)));
    if (contains(machine.variable("LD_PRELOAD"), unfit))
      return take_off_variable(machine, "LD_PRELOAD", normal_path(unfit));
    return {"have the compatible copy loaded first", false, preload(machine, fault.fitting_copy.file->path)};
  }

  std::vector<Action> preload(const Machine& machine, const std::string& path) const override {
    return {with_entry_first(machine, "LD_PRELOAD", path)};
  }
};

}  // namespace

const SystemAdvice& linux_advice() {
  static const LinuxAdvice advice;
  return advice;
}

}  // namespace stackmend
