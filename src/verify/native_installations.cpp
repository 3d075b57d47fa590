#include "verify/native_installations.h"

#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "host/child_process.h"
#include "locate/prefixes.h"

namespace stackmend::verify {
namespace {

struct Libtorch {
  const FileView& files;
  std::string prefix;
  std::string libraries;

  std::string library(std::string_view name) const {
    const Strings found = files.glob(compose("{}/lib{}.[sd][oy]*", libraries, name));
    return found.empty() ? "" : found.front();
  }
  std::string text(const std::string& name) const {
    return files.read_text(join_path(prefix, name)).value_or("");
  }
  bool mentions(std::string_view name, std::string_view symbol) const {
    const std::optional<MappedFile> file = files.map(library(name));
    return file && contains(file->bytes, symbol);
  }
};

std::optional<Libtorch> libtorch_in(const Machine& machine, const std::string& prefix) {
  for (const std::string& directory : Strings{"lib", "lib64", "lib/" + machine.architecture + "-linux-gnu"}) {
    const Libtorch found{machine.files, prefix, join_path(prefix, directory)};
    if (!found.library("c10").empty()) return found;
  }
  return std::nullopt;
}

// A target may be the prefix, its directory of libraries, one of those, or what holds a directory `libtorch`.
Strings prefixes_around(const Machine& machine, const std::string& path) {
  const std::string directory(machine.files.is_file(path) ? parent_path(path) : std::string_view(path));
  if (Libtorch{machine.files, "", directory}.library("c10").empty())
    return {directory, directory + "/libtorch", directory + "/lib/libtorch"};
  return {std::string(parent_path(directory)), std::string(parent_path(parent_path(directory)))};
}

std::string libtorch_version(const Libtorch& found) {
  const std::string built = found.text("build-version");
  if (!built.empty()) return std::string(trim(built));
  const std::string header = found.text("include/torch/headeronly/version.h") +
                             found.text("include/torch/csrc/api/include/torch/version.h");
  Strings parts;
  for (const char* part : {"MAJOR", "MINOR", "PATCH"})
    parts.emplace_back(trim(before(after(header, compose("#define TORCH_VERSION_{} ", part)), "\n")));
  return parts[0].empty() ? "" : join(parts, ".");
}

Strings cxx_command(const Machine& machine) {
  const std::string chosen = machine.variable("CXX");
  Strings words;
  for (const std::string_view word : split_words(chosen)) words.emplace_back(word);
  if (!words.empty() && contains(words[0], "/")) words[0] = join_path(machine.working_directory, words[0]);
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (words.empty() && find_program(name, machine.variable("PATH"))) words = {name};
  }
  return words.empty() ? Strings{"c++"} : words;
}

Strings libtorch_build(const Machine& machine, const Libtorch& found) {
  // The header refuses a standard that is too old, and names the one that it needs.
  const std::string header = found.text("include/ATen/ATen.h");
  const long long standard =
      std::max(17LL, parse_number(after(header, "#error C++").substr(0, 2)).value_or(0));
  const bool is_apple = found.library("c10").ends_with(".dylib");
  const bool has_gpu_library = !found.library("torch_cuda").empty() || !found.library("torch_hip").empty();
  const bool has_mps = is_apple && found.mentions("torch_cpu", "MPSGraph");
  Strings command = cxx_command(machine);
  const Strings compiling = {
      compose("-std=c++{}", standard), "-w",
      // Its own Device(std::string) shows which string it was built with; the library may hold both kinds.
      compose("-D_GLIBCXX_USE_CXX11_ABI={}", found.mentions("c10", "_ZN3c106DeviceC1ERKSs") ? 0 : 1),
      compose("-DSTACKMEND_BUILT_FOR=\"{}\"", has_gpu_library ? "cuda"
                                              : has_mps       ? "mps"
                                                              : "cpu"),
      "-I" + join_path(found.prefix, "include"), "libtorch_runner.cc", "-o", "libtorch_runner", "-pthread",
      "-Xlinker", "-rpath", "-Xlinker", found.libraries};
  command.insert(command.end(), compiling.begin(), compiling.end());
  // No symbol of the GPU's library is named, and it must be loaded all the same.
  if (!is_apple) command.emplace_back("-Wl,--no-as-needed,--allow-shlib-undefined");
  for (const char* name : {"torch", "torch_cuda", "torch_hip", "torch_cpu", "c10"}) {
    if (!found.library(name).empty()) command.push_back(found.library(name));
  }
  // A distribution's build leaves logging to glog, which its headers then call.
  if (contains(found.text("include/c10/macros/cmake_macros.h"), "\n#define C10_USE_GLOG"))
    command.emplace_back("-lglog");
  return command;
}

}  // namespace

std::optional<Installation> find_libtorch(const SearchScope& scope, bool is_asked_for) {
  const Machine& machine = scope.machine;
  // In a Python environment it is PyTorch's own, which that runner tests without needing a compiler.
  Strings prefixes = scope.path.empty() || (scope.python != nullptr && !is_asked_for)
                         ? Strings()
                         : prefixes_around(machine, scope.path);
  const size_t named = prefixes.size();
  PrefixSearch others(machine);
  if (scope.path.empty() || is_asked_for) others.add_named_by_variables(libtorch_root());
  if (is_asked_for && scope.python != nullptr) {
    others.add({scope.python->interpreter.prefix});
    for (const PathEntry& entry : scope.python->search_path)
      others.add({join_path(entry.directory, "torch")});
  }
  if (scope.path.empty()) others.add_usual(libtorch_root());
  for (const Prefix& prefix : others.prefixes()) prefixes.push_back(prefix.directory);
  for (size_t i = 0; i < prefixes.size(); ++i) {
    const std::optional<Libtorch> found = libtorch_in(machine, prefixes[i]);
    const bool is_incidental = i >= named;
    if (!found || (is_incidental && !machine.files.is_directory(join_path(found->prefix, "include/ATen"))))
      continue;
    return Installation{.version = libtorch_version(*found),
                        .build = libtorch_build(machine, *found),
                        .is_incidental = is_incidental};
  }
  return std::nullopt;
}

std::optional<Installation> find_ocaml_torch(const SearchScope& scope, bool is_asked_for) {
  const Machine& machine = scope.machine;
  Installation found{.build = {"ocamlfind", "ocamlopt", "-thread", "-w", "-a", "-package", "torch,unix",
                               "-linkpkg", "ocaml_runner.ml", "-o", "ocaml-torch_runner"},
                     .variables = machine.variables,
                     .is_incidental = true};
  for (const std::string& prefix :
       scope.path.empty() ? Strings() : Strings{scope.path, scope.path + "/_opam"}) {
    if (!machine.files.is_file(prefix + "/lib/torch/META")) continue;
    // As `opam env` would for this switch.
    for (const auto& [name, directory] : {std::pair("PATH", "/bin"), std::pair("OCAMLPATH", "/lib")}) {
      std::string& list = found.variables[name];
      list = list.empty() ? prefix + directory : join_directory_list({prefix + directory, list});
    }
    found.is_incidental = false;
  }
  if (found.is_incidental && !scope.path.empty() && !is_asked_for) return std::nullopt;
  const ChildResult query = run_child(
      {.arguments = {"ocamlfind", "query", "-format", "%v", "torch"}, .variables = found.variables});
  if (found.is_incidental && !query.end.succeeded()) return std::nullopt;
  if (!query.output.starts_with('[')) found.version = trim(query.output);
  return found;
}

std::optional<Installation> find_toolkit(const SearchScope& scope, bool is_asked_for) {
  const FileView& files = scope.machine.files;
  const std::string named = file_name(scope.path) == "nvcc" ? scope.path : scope.path + "/bin/nvcc";
  const bool is_named = !scope.path.empty() && files.is_file(named);
  // On Windows nvcc works only in Visual Studio's own prompt.
  const CudaToolkit* usual = scope.machine.os == Os::windows ? nullptr : scope.cuda.compiler();
  // NVIDIA's wheels bring a compiler without the rest of the toolkit.
  if (!is_named && (usual == nullptr || (!is_asked_for && (!scope.path.empty() || usual->found_by == "pip"))))
    return std::nullopt;
  Installation found{.build = {is_named ? named : usual->nvcc, "nvcc_runner.cu", "-o", "nvcc_runner"},
                     .is_incidental = !is_named || scope.python != nullptr};
  const std::optional<Version> version = is_named ? std::nullopt : usual->version;
  if (version) found.version = version->text();
  // From CUDA 11 on the default is newer than C++11.
  if (version && version->part(0) < 11) found.build.emplace_back("-std=c++11");
  if (scope.gpu) found.build.push_back(compose("-arch=sm_{}{}", scope.gpu->major, scope.gpu->minor));
  return found;
}

}  // namespace stackmend::verify
