#include "probe/wheel_machine.h"

#include <set>

#include "base/format.h"
#include "base/path.h"
#include "formats/package_metadata.h"
#include "formats/requirement.h"
#include "knowledge/python_facts.h"
#include "probe/assumed_python.h"
#include "probe/packages.h"
#include "probe/search_path.h"

namespace stackmend {
namespace {

// "cp311"
std::optional<Version> version_in_python_tag(std::string_view tag) {
  return tag.size() > 3 ? Version::parse(compose("{}.{}", tag[2], tag.substr(3))) : std::nullopt;
}

// What the names of a wheel's extension modules say, where they all agree.
GivenPlatform platform_of_extensions(const Wheel& wheel) {
  std::set<std::string> tags;
  for (const ZipMember& member : wheel.archive().members()) {
    const std::string_view file = file_name(member.name);
    if (file.ends_with(".so") && contains(file, ".cpython-")) tags.emplace(after(file, ".cpython-"));
    if (file.ends_with(".pyd")) tags.emplace(contains(file, ".cp") ? after(file, ".cp") : ".pyd");
  }
  if (tags.size() != 1) return {};
  const std::string& tag = *tags.begin();
  GivenPlatform found{tag.ends_with(".pyd") ? Os::windows : contains(tag, "darwin") ? Os::macos : Os::linux};
  found.python = version_in_python_tag("cp" + tag.substr(0, tag.find_first_not_of("0123456789")));
  return found;
}

// For a wheel that leaves it open. 3.11 is the last with the old standard modules and the first with tomllib.
Version usual_python_for(const Wheel& wheel, const WheelName& name) {
  if (std::all_of(name.pythons.begin(), name.pythons.end(), [](auto& tag) { return tag.starts_with("py2"); }))
    return *Version::parse("2.7");
  const std::string allowed = parse_core_metadata(wheel.info("METADATA")).requires_python;
  const std::optional<Version> oldest = version_in_python_tag(name.pythons.back());
  for (const int minor : {11, 12, 13, 14, 15, 10, 9, 8, 7, 6}) {
    const std::string version = compose("3.{}", minor);
    if (meets_specifier(version + ".99", allowed) != false && Version::parse(version) >= oldest)
      return *Version::parse(version);
  }
  return oldest.value_or(*Version::parse("3.11"));
}

Version python_for(const Wheel& wheel, const WheelName& name, const GivenPlatform& given,
                   const GivenPlatform& extensions) {
  const std::string& abi = name.abis.front();
  const bool is_exact = name.pythons.front().starts_with("cp") && abi != "abi3";
  if (const std::optional<Version> exact = version_in_python_tag(name.pythons.front()); exact && is_exact)
    return *exact;
  return given.python        ? *given.python
         : extensions.python ? *extensions.python
                             : usual_python_for(wheel, name);
}

// Its declared dependencies are there, and nothing more is known of them.
void assume_dependencies(const FileView& files, const std::string& site, PythonEnvironment& environment) {
  for (const std::string& line : environment.packages.front().requirements) {
    const std::optional<Requirement> requirement = parse_requirement(line);
    if (!requirement || !requirement->marker.empty()) continue;
    const std::string module(before(module_for_package(requirement->key()), "."));
    if (!files.is_directory(join_path(site, module)) && !files.is_file(join_path(site, module + ".py")))
      add_once(environment.interpreter.builtin_modules, module);
  }
}

}  // namespace

std::vector<GivenPlatform> platforms_of_wheel(const Wheel& wheel, const WheelName& name,
                                              const Machine& host) {
  const GivenPlatform& given = host.given;
  const GivenPlatform extensions = platform_of_extensions(wheel);
  const std::string& tag = name.platforms.front();
  const std::optional<Platform> tagged = parse_platform_tag(tag);
  if ((!tagged && tag != "any") ||
      !(name.pythons.front().starts_with("cp") || name.pythons.front().starts_with("py"))) {
    throw InputError(
        compose("{} is for {} on {}; only wheels for CPython on Linux, macOS and Windows can be checked",
                wheel.archive().name(), name.pythons.front(), tag));
  }
  GivenPlatform platform{tagged          ? tagged->os
                         : extensions.os ? extensions.os
                                         : given.os.value_or(host.os),
                         given.os_version, "", python_for(wheel, name, given, extensions)};
  const std::string own = given.architecture.empty() ? host.architecture : given.architecture;
  const std::string cpu = tagged ? tagged->architecture : own;
  std::vector<GivenPlatform> platforms;
  for (const std::string& each : cpu == "universal2"                      ? Strings{"aarch64", "x86_64"}
                                 : is_one_of(cpu, {"intel", "universal"}) ? Strings{"x86_64"}
                                                                          : Strings{cpu}) {
    platform.architecture = each;
    platforms.push_back(platform);
  }
  return platforms;
}

WheelMachine::WheelMachine(const Wheel& wheel, const std::string& path, const GivenPlatform& platform)
    : m_machine{.files = m_files, .given = platform} {
  m_machine.architecture = platform.architecture;
  const Os os = *platform.os;
  const Version& python = *platform.python;
  m_site = os == Os::windows
               ? path + "/Lib/site-packages"
               : compose("{}/lib/python{}.{}/site-packages", path, python.part(0), python.part(1));
  wheel.install_into(m_files, {m_site, path});

  PythonEnvironment environment = assumed_environment(os, platform.architecture, python, path, {m_site});
  Interpreter& interpreter = environment.interpreter;
  if (contains(wheel.archive().name(), compose("-cp{}{}t-", python.part(0), python.part(1))))
    interpreter.abi_flags = "t";
  interpreter.extension_suffixes = usual_extension_suffixes(interpreter);
  // Older Pythons for musl name their extensions as glibc's do.
  Strings& suffixes = interpreter.extension_suffixes;
  if (contains(wheel.archive().name(), "-musllinux_"))
    suffixes.insert(suffixes.begin(), replace_all(suffixes.front(), "-gnu", "-musl"));
  probe_search_path(m_machine, environment);
  probe_packages(m_files, environment);
  std::erase_if(environment.packages,
                [&](const Package& each) { return file_name(each.record) != wheel.info_directory(); });
  if (environment.packages.empty())
    throw ArchiveError(wheel.archive().name() + " is not a wheel: its METADATA has no name");
  assume_dependencies(m_files, m_site, environment);
  m_target = {.path = path, .python = std::move(environment), .os = os};
}

}  // namespace stackmend
