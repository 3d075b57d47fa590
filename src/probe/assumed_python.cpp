#include "probe/assumed_python.h"

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "knowledge/python_facts.h"

namespace stackmend {
namespace {

Strings standard_modules_of(const Interpreter& python) {
  const StandardModules& facts = standard_modules();
  Strings names = facts.modules;
  if (python.is_python2()) names.insert(names.end(), facts.python2.begin(), facts.python2.end());
  std::erase_if(names, [&](const std::string& name) { return is_for_other_system(name, python.os); });
  for (const RemovedModules& row : python_facts().removed) {
    const bool is_gone = python.version >= Version::parse(row.version);
    for (const std::string& name : row.modules) {
      std::erase(names, name);
      if (!is_gone) names.push_back(name);
    }
  }
  return names;
}

// The value that most wheels vote for.
std::string most_common(const std::map<std::string, int>& votes) {
  const auto best = std::max_element(votes.begin(), votes.end(), [](const auto& left, const auto& right) {
    return left.second < right.second;
  });
  return best == votes.end() ? "" : best->first;
}

std::string architecture_in_tag(std::string_view platform) {
  for (const std::string_view name : {"x86_64", "amd64", "aarch64", "arm64", "i686", "win32"}) {
    if (platform.ends_with(name)) return normal_architecture(name);
  }
  return "";
}

}  // namespace

Strings usual_extension_suffixes(const Interpreter& python) {
  const std::string version =
      compose("{}{}{}", python.version.part(0), python.version.part(1),
              python.os == Os::windows && python.abi_flags != "t" ? "" : python.abi_flags);
  const std::string& cpu = python.architecture;
  if (python.os == Os::windows) {
    if (python.is_python2()) return {".pyd"};
    return {compose(".cp{}-{}.pyd", version,
                    cpu == "i686"      ? "win32"
                    : cpu == "aarch64" ? "win_arm64"
                                       : "win_amd64"),
            ".pyd"};
  }
  if (python.is_python2()) return {".so", "module.so"};
  Strings suffixes = {
      compose(".cpython-{}-{}.so", version, python.os == Os::macos ? "darwin" : cpu + "-linux-gnu")};
  if (python.abi_flags != "t") suffixes.emplace_back(".abi3.so");
  suffixes.emplace_back(".so");
  return suffixes;
}

PythonEnvironment assumed_environment(Os os, const std::string& architecture, const Version& version,
                                      const std::string& prefix, const Strings& site_directories) {
  PythonEnvironment environment;
  Interpreter& python = environment.interpreter;
  python = {.path = "python", .prefix = prefix, .version = version, .architecture = architecture};
  python.os = os;
  python.is_assumed = true;
  python.abi_flags = version.part(0) == 3 && version.part(1) < 8 ? "m" : "";
  python.extension_suffixes = usual_extension_suffixes(python);
  python.builtin_modules = standard_modules_of(python);
  environment.is_isolated = true;
  for (const std::string& directory : site_directories)
    environment.layout.push_back({directory, PathEntry::Origin::site});
  environment.unknown.push_back({compose("Python {} itself", python.short_version()),
                                 "its files are not here, so its standard library is taken to be whole"});
  return environment;
}

GivenPlatform platform_of_packages(const FileView& files, const std::string& directory) {
  std::map<std::string, int> systems, architectures, pythons;
  std::optional<Version> oldest_allowed;
  for (const DirectoryEntry& entry : files.list(directory).value_or(Listing())) {
    if (!entry.name.ends_with(".dist-info")) continue;
    const std::string wheel = files.read_text(join_path(directory, entry.name) + "/WHEEL").value_or("");
    const std::vector<std::string_view> tag = split(trim(before(after(wheel, "\nTag:"), "\n")), '-');
    if (tag.size() != 3 || tag[2] == "any") continue;
    ++systems[tag[2].starts_with("win") ? "windows" : tag[2].starts_with("macosx") ? "macos" : "linux"];
    if (const std::string cpu = architecture_in_tag(tag[2]); !cpu.empty()) ++architectures[cpu];
    if (!tag[0].starts_with("cp") || tag[0].size() < 4) continue;
    const std::string version = compose("{}.{}", tag[0][2], tag[0].substr(3));
    if (tag[1].starts_with("cp")) ++pythons[version];
    oldest_allowed = std::max(oldest_allowed, Version::parse(version));
  }
  return {.os = parse_os(most_common(systems)),
          .architecture = most_common(architectures),
          .python = pythons.empty() ? oldest_allowed : Version::parse(most_common(pythons))};
}

std::optional<PythonEnvironment> probe_package_directory(const Machine& machine,
                                                         const std::string& directory) {
  const FileView& files = machine.files;
  Strings sites = {directory + "/Lib/site-packages"};
  for (const DirectoryEntry& entry : files.list(directory + "/lib").value_or(Listing()))
    sites.push_back(compose("{}/lib/{}/site-packages", directory, entry.name));
  sites.push_back(directory);
  const auto site = std::find_if(sites.begin(), sites.end(), [&](const std::string& each) {
    const Listing listing = files.list(each).value_or(Listing());
    return std::any_of(listing.begin(), listing.end(),
                       [](const DirectoryEntry& entry) { return entry.name.ends_with(".dist-info"); });
  });
  if (site == sites.end()) return std::nullopt;
  const GivenPlatform& given = machine.given;
  const GivenPlatform found = platform_of_packages(files, *site);
  const Os os = given.os.value_or(found.os.value_or(site == sites.begin() ? Os::windows : machine.os));
  if (os == machine.os && !given.os && !given.python) return std::nullopt;
  std::optional<Version> version = given.python ? given.python : found.python;
  if (!version) version = Version::parse(after(file_name(parent_path(*site)), "python"));
  if (!version)
    throw InputError(
        compose("{} holds packages, and nothing says for which Python; give it, as in --python 3.12", *site));
  const std::string& cpu = !given.architecture.empty()   ? given.architecture
                           : !found.architecture.empty() ? found.architecture
                                                         : machine.architecture;
  return assumed_environment(os, cpu, *version, directory, {*site});
}

void apply_given_platform(const Machine& machine, PythonEnvironment& environment) {
  const GivenPlatform& given = machine.given;
  const Interpreter real = environment.interpreter;
  const bool is_other_python = given.python && !given.python->has_same_minor(real.version);
  const Os os = given.os.value_or(real.os);
  const std::string cpu = given.architecture.empty() ? real.architecture : given.architecture;
  // On a Mac --arch names the machine, and the interpreter's slices have already decided how it runs there.
  const bool is_same_cpu = cpu == real.architecture || (os == Os::macos && !real.is_assumed);
  if (!is_other_python && os == real.os && is_same_cpu) return;
  Strings sites;
  for (const PathEntry& entry : environment.search_path) {
    if (entry.origin == PathEntry::Origin::site) sites.push_back(entry.directory);
  }
  PythonEnvironment assumed =
      assumed_environment(os, cpu, is_other_python ? *given.python : real.version, real.prefix, sites);
  assumed.kind = environment.kind;
  assumed.made_by_uv = environment.made_by_uv;
  assumed.conda_program = environment.conda_program;
  assumed.interpreter.path = real.path;
  environment = std::move(assumed);
}

}  // namespace stackmend
