#include "probe/macos_python.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/macho/running_cpu.h"
#include "model/mac_cpu.h"
#include "probe/assumed_python.h"

namespace stackmend {
namespace {

bool is_framework_build(const Interpreter& python) {
  return python.os == Os::macos && contains(python.base_prefix, ".framework/Versions/");
}

std::string own_site_directory(const Interpreter& python) {
  return compose("{}/lib/python{}{}/site-packages", python.prefix, python.short_version(),
                 python.abi_flags == "t" ? "t" : "");
}

// The link to the Python leads into a Mac's directories, and this is no Mac.
void assume_for_copied_venv(const Machine& machine, PythonEnvironment& environment) {
  const Interpreter real = environment.interpreter;
  const GivenPlatform found = platform_of_packages(machine.files, own_site_directory(real));
  const std::string target = machine.files.real_path(real.path);
  const bool is_from_a_mac = found.os
                                 ? found.os == Os::macos
                                 : contains(target, ".framework/") || target.starts_with("/opt/homebrew/") ||
                                       target.starts_with("/Users/");
  if (!is_from_a_mac) return;
  PythonEnvironment assumed =
      assumed_environment(Os::macos, found.architecture.empty() ? "aarch64" : found.architecture,
                          real.version, real.prefix, {own_site_directory(real)});
  assumed.kind = environment.kind;
  assumed.made_by_uv = environment.made_by_uv;
  assumed.interpreter.path = real.path;
  environment = std::move(assumed);
}

}  // namespace

std::string resolve_apple_stub(const FileView& files, const std::string& path) {
  if (path != "/usr/bin/python3") return path;
  for (const char* developer : {"/var/db/xcode_select_link", "/Applications/Xcode.app/Contents/Developer",
                                "/Library/Developer/CommandLineTools"}) {
    if (files.is_file(developer + path)) return developer + path;
  }
  return path;
}

void adapt_to_macos(const Machine& machine, PythonEnvironment& environment) {
  Interpreter& python = environment.interpreter;
  const std::optional<MappedFile> mapped = machine.files.map(python.path);
  if (!mapped && machine.os != Os::macos && !machine.is_foreign)
    return assume_for_copied_venv(machine, environment);
  const std::string_view bytes = mapped ? mapped->bytes : "";
  if (!is_macho(bytes) && (machine.os != Os::macos || os_of_binary(bytes))) return;
  python.os = Os::macos;
  const MachOFile file(bytes);
  std::string cpu = mac_cpu_of(machine);
  // A fat Python runs on either Mac, and its wheels tell which one this is.
  if (cpu.empty() && file.images.size() != 1)
    cpu = platform_of_packages(machine.files, own_site_directory(python)).architecture;
  cpu = running_cpu(file, cpu);
  python.architecture = cpu.empty() ? "aarch64" : cpu;
  python.extension_suffixes = usual_extension_suffixes(python);
  // A framework's bin/python only starts this one.
  const std::string application = python.base_prefix + "/Resources/Python.app/Contents/MacOS/Python";
  if (is_framework_build(python) && machine.files.is_file(application)) python.launched_program = application;
}

// By site.py and sysconfig's osx_framework_user.
std::string framework_user_site(const Machine& machine, const Interpreter& python) {
  if (!is_framework_build(python)) return "";
  std::string base = machine.variable("PYTHONUSERBASE");
  if (base.empty()) base = compose("{}/Library/Python/{}", machine.variable("HOME"), python.short_version());
  return base + "/lib/python/site-packages";
}

Strings outer_site_directories(const Interpreter& python) {
  if (!is_framework_build(python)) return {};
  const std::string version = python.short_version();
  if (contains(python.base_prefix, "/Cellar/")) {
    const std::string_view homebrew = before(python.base_prefix, "/Cellar/");
    return {compose("{}/lib/python{}/site-packages", homebrew, version),
            compose("{}/opt/python-tk@{}/libexec", homebrew, version)};
  }
  if (!python.base_prefix.starts_with("/System/") && !contains(python.base_prefix, "/Python3.framework/"))
    return {};
  return {python.base_prefix + "/Extras/lib/python", compose("/Library/Python/{}/site-packages", version)};
}

}  // namespace stackmend
