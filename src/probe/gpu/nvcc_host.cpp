#include "probe/gpu/nvcc_host.h"

#include "base/answer_book.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "formats/property_list.h"
#include "host/child_process.h"
#include "locate/programs.h"

namespace stackmend {
namespace {

// "12" from x86_64-linux-gnu-gcc-12.
std::optional<Version> version_suffix(std::string_view path) {
  const std::string_view name = file_name(path);
  return contains(name, "-") ? Version::parse(name.substr(name.rfind('-') + 1)) : std::nullopt;
}

// The version that names the only directory of a pattern.
std::optional<Version> only_version(const FileView& files, const std::string& pattern) {
  const Strings directories = files.glob(pattern);
  return directories.size() == 1 ? Version::parse(file_name(directories[0])) : std::nullopt;
}

bool lies_in_an_environment(const FileView& files, const std::string& path) {
  for (std::string directory(parent_path(path)); directory.size() > 1; directory = parent_path(directory)) {
    if (files.is_file(directory + "/pyvenv.cfg") || files.is_directory(directory + "/conda-meta"))
      return true;
  }
  return false;
}

// Never what a package has brought: `check` runs no installed package's code.
std::optional<Version> version_by_running(const Machine& machine, const std::string& path) {
  if (machine.is_foreign || lies_in_an_environment(machine.files, machine.files.real_path(path)))
    return std::nullopt;
  // For a snapshot nothing runs: it has the answer.
  return Version::parse(ask_text(machine.files, path, {"--version"}, [&] {
    const ChildResult result = run_child({.arguments = {path, "--version"},
                                          .variables = machine.variables,
                                          .time_limit = std::chrono::seconds(2)});
    const std::string_view line = before(result.output, "\n");
    // gcc puts its packager's version in brackets before its own.
    const std::string_view rest = contains(line, "version ") ? after(line, "version ") : after(line, ") ");
    return std::string(before(before(rest, " "), "-"));
  }));
}

NvccHost host_at(const Machine& machine, const std::string& path) {
  const std::string real = machine.files.real_path(path);
  const bool is_clang = contains(file_name(real), "clang");
  NvccHost host{is_clang ? NvccHost::Family::clang : NvccHost::Family::gcc, path, version_suffix(real)};
  // Behind ccache and its like, the file says nothing of the compiler.
  const std::string_view name = file_name(real);
  if (!host.version && (is_clang || name.ends_with("gcc") || name.ends_with("++"))) {
    const std::string prefix(parent_path(parent_path(real)));
    host.version = only_version(machine.files, join_path(prefix, is_clang ? "lib/clang/*" : "lib/gcc/*/*"));
  }
  if (!host.version) host.version = version_by_running(machine, path);
  return host;
}

std::string named_compiler(const Machine& machine) {
  const std::string flags = replace_all(
      machine.variable("NVCC_PREPEND_FLAGS") + " " + machine.variable("NVCC_APPEND_FLAGS"), "=", " ");
  const std::vector<std::string_view> words = split_words(flags);
  std::string name = machine.variable("NVCC_CCBIN");
  for (size_t i = 1; i < words.size(); ++i) {
    if (is_one_of(words[i - 1], {"-ccbin", "--compiler-bindir"})) name = words[i];
  }
  if (!name.starts_with('/')) return name.empty() ? "" : find_on_path(machine, name);
  return machine.files.is_directory(name) ? join_path(name, "gcc") : name;
}

std::optional<NvccHost> apple_clang(const Machine& machine) {
  const FileView& files = machine.files;
  for (const std::string& developer :
       {machine.variable("DEVELOPER_DIR"), files.real_path("/var/db/xcode_select_link"),
        std::string("/Applications/Xcode.app/Contents/Developer"),
        std::string("/Library/Developer/CommandLineTools")}) {
    if (!developer.starts_with('/')) continue;
    NvccHost host{.family = NvccHost::Family::apple_clang, .path = developer};
    for (const char* tools : {"/Toolchains/XcodeDefault.xctoolchain", ""}) {
      if (!host.version) host.version = only_version(files, developer + tools + "/usr/lib/clang/*.*");
    }
    host.xcode = version_in_plist(files, join_path(parent_path(developer), "version.plist"),
                                  "CFBundleShortVersionString");
    if (host.version || host.xcode) return host;
  }
  return std::nullopt;
}

NvccHost msvc_at(const std::string& path) {
  return {NvccHost::Family::msvc, path, Version::parse(before(after(lower(path), "/vc/tools/msvc/"), "/"))};
}

std::optional<NvccHost> chosen_msvc(const Machine& machine) {
  for (const char* name : {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    const std::string value = machine.variable(name);
    const bool names_one = std::string_view(name) == "NVCC_CCBIN"
                               ? !value.empty()
                               : contains(value, "-ccbin") || contains(value, "--compiler-bindir");
    if (names_one) return msvc_at(from_windows_path(value));
  }
  if (const std::string cl = find_on_path(machine, "cl"); !cl.empty()) return msvc_at(cl);
  // setuptools and CMake take the newest.
  const std::vector<NvccHost> installed = find_versioned_hosts(machine);
  return installed.empty() ? std::nullopt : std::optional(installed.front());
}

}  // namespace

std::optional<NvccHost> find_nvcc_host(const Machine& machine, const CudaToolkit& toolkit) {
  if (machine.os == Os::windows) return chosen_msvc(machine);
  if (const std::string named = named_compiler(machine); !named.empty()) return host_at(machine, named);
  // Debian's nvcc goes through a script that picks a gcc which it supports.
  if (toolkit.directory == "/usr" && machine.files.is_file("/usr/lib/nvidia-cuda-toolkit/bin/gcc")) {
    return std::nullopt;
  }
  if (const std::optional<NvccHost> apple = apple_clang(machine)) return apple;
  // Another machine's PATH is not known, so the usual directory comes last.
  for (const std::string& gcc : {join_path(parent_path(toolkit.nvcc), "gcc"), find_on_path(machine, "gcc"),
                                 std::string(machine.is_foreign ? "/usr/bin/gcc" : "")}) {
    if (!gcc.empty() && machine.files.is_file(gcc)) return host_at(machine, gcc);
  }
  return std::nullopt;
}

std::vector<NvccHost> find_versioned_hosts(const Machine& machine) {
  std::vector<NvccHost> hosts;
  for (const std::string& path : versioned_cxx_compilers(machine)) {
    const bool is_msvc = path.ends_with("/cl.exe");
    hosts.push_back(is_msvc ? msvc_at(path) : NvccHost{NvccHost::Family::gcc, path, version_suffix(path)});
  }
  std::sort(hosts.begin(), hosts.end(),
            [](const NvccHost& left, const NvccHost& right) { return left.version > right.version; });
  return hosts;
}

}  // namespace stackmend
