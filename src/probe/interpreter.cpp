#include "probe/interpreter.h"

#include "base/answer_book.h"
#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/elf.h"
#include "formats/package_metadata.h"
#include "locate/programs.h"
#include "probe/macos_python.h"
#include "probe/windows_python.h"

namespace stackmend {
namespace {

using Settings = std::map<std::string, std::string>;

// "3.13" from "python3.13t" or "3.13.1.final.0"; empty without a minor number.
std::string short_version_in(std::string_view text) {
  if (text.starts_with("python")) text.remove_prefix(6);
  const size_t dot = text.find('.');
  if (dot == std::string_view::npos || !parse_number(text.substr(0, dot))) return "";
  const size_t end = std::min(text.find_first_not_of("0123456789", dot + 1), text.size());
  return end > dot + 1 ? std::string(text.substr(0, end)) : "";
}

// CPython climbs from its executable until it meets lib/pythonX.Y/os.py.
std::string find_standard_library(const FileView& files, std::string_view start, const Strings& names) {
  // The root is left out: where /lib is a link to /usr/lib, every climb would end at the system's Python.
  for (std::string_view prefix = start; prefix.size() > 1; prefix = parent_path(prefix)) {
    for (const std::string& name : names) {
      // No installation has its library there, and a snapshot of format 1 need not have the answer.
      if (name != names.front() && file_name(prefix) == "bin") break;
      for (const std::string_view landmark : {"lib/{}/os.py", "lib64/{}/os.py", "lib/{}/os.pyc"}) {
        const Strings found = files.glob(join_path(prefix, replace_all(landmark, "{}", name)));
        if (!found.empty()) return files.real_path(std::string(parent_path(found.back())));
      }
    }
  }
  return "";
}

std::string standard_library_of(const Machine& machine, const std::string& executable, Settings& venv) {
  const std::string name(file_name(executable));
  std::string version = short_version_in(name);
  if (version.empty()) version = short_version_in(venv["version"] + venv["version_info"]);
  Strings directories = {name.starts_with("python2") ? "python2.*" : "python[23].*"};
  // conda-forge's free-threaded executable has no `t` in its name.
  if (!version.empty()) directories = {"python" + version, "python" + version + "t"};
  if (!version.empty() && name.ends_with('t')) directories.erase(directories.begin());
  const std::string home(before(machine.variable("PYTHONHOME"), ":"));
  const std::string bin(parent_path(executable));
  // A venv's copy of the executable lies outside the installation, which `home` then names.
  const bool is_copy = machine.files.is_file(join_path(parent_path(bin), "pyvenv.cfg"));
  for (const std::string& start : {home, is_copy ? venv["home"] : bin}) {
    if (!start.starts_with('/')) continue;
    std::string found = find_standard_library(machine.files, start, directories);
    if (!found.empty()) return found;
  }
  return "";
}

std::string full_version(const FileView& files, const Interpreter& python, const std::string& version) {
  for (const std::string& header :
       files.glob(compose("{}/include/python{}*/patchlevel.h", python.base_prefix, version))) {
    const std::string text = files.read(header).value_or("");
    const std::string_view full = before(after(after(text, "#define PY_VERSION "), "\""), "\"");
    if (Version::parse(full)) return std::string(full);
  }
  return version;
}

Strings extension_suffixes(const FileView& files, const Interpreter& python) {
  const std::string& architecture = python.architecture;
  std::string triplet = (architecture == "ppc64le" ? "powerpc64le" : architecture) + "-linux-gnu";
  if (python.is_python2()) return {"." + triplet + ".so", ".so", "module.so"};
  std::string own = compose(".cpython-{}{}{}-{}.so", python.version.part(0), python.version.part(1),
                            python.abi_flags, triplet);
  // The standard library's own extensions show the true spelling, musl's and 32-bit ARM's included.
  size_t shortest = std::string::npos;
  for (const DirectoryEntry& entry :
       files.list(python.standard_library + "/lib-dynload").value_or(Listing())) {
    const size_t tag = entry.name.find(".cpython-");
    if (tag == std::string::npos || !entry.name.ends_with(".so") || entry.name.size() - tag >= shortest)
      continue;
    own = entry.name.substr(tag);
    shortest = own.size();
    triplet = before(after(after(own, "-"), "-"), ".so");
  }
  Strings suffixes = {own};
  if (python.abi_flags != "t") suffixes.insert(suffixes.end(), {".abi3-" + triplet + ".so", ".abi3.so"});
  if (python.version.part(1) >= 15)
    suffixes.insert(suffixes.end(), {".abi3t-" + triplet + ".so", ".abi3t.so"});
  suffixes.emplace_back(".so");
  return suffixes;
}

Strings builtin_modules(const FileView& files, const Interpreter& python) {
  Strings names;
  for (const std::string& path : files.glob(python.standard_library + "/config*/config.c")) {
    const std::string text = files.read(path).value_or("");
    for (const std::string_view line : split_lines(text)) {
      if (trim(line).starts_with("{\"")) names.emplace_back(before(after(line, "\""), "\""));
    }
  }
  return names;
}

std::string architecture_of(const Machine& machine, const std::string& executable) {
  const std::optional<MappedFile> mapped = machine.files.map(executable);
  const ElfFile elf(mapped ? mapped->bytes : "");
  return elf.defect == BinaryDefect::none ? elf.platform.architecture() : machine.architecture;
}

std::string pyenv_versions(const Machine& machine, const std::string& root) {
  if (std::string chosen = machine.variable("PYENV_VERSION"); !chosen.empty())
    return replace_all(chosen, ":", " ");
  for (std::string_view directory = machine.working_directory; directory.size() > 1;
       directory = parent_path(directory)) {
    if (auto text = machine.files.read_text(join_path(directory, ".python-version"))) return *text;
  }
  return machine.files.read_text(root + "/version").value_or("");
}

std::string last_program_in(std::string_view history) {
  std::string program = "conda";
  for (const std::string_view line : split_lines(history)) {
    if (!line.starts_with("# cmd:")) continue;
    const std::string_view first_word = before(trim(after(line, ":")), " ");
    program = contains(first_word, "micromamba") ? "micromamba"
              : first_word.ends_with("mamba")    ? "mamba"
                                                 : "conda";
  }
  return program;
}

}  // namespace

std::string conda_program(const Machine& machine, const std::string& prefix) {
  const std::string path = prefix + "/conda-meta/history";
  const std::string program = ask_text(machine.files, path, {"last program"}, [&] {
    return last_program_in(machine.files.read(path).value_or(""));
  });
  return is_one_of(program, {"mamba", "micromamba"}) ? program : "conda";
}

bool includes_system_site(const std::map<std::string, std::string>& venv_settings) {
  const auto setting = venv_settings.find("include-system-site-packages");
  return setting == venv_settings.end() || lower(setting->second) == "true";
}

bool is_python_name(std::string_view file) {
  return file.starts_with("python") && file.find_first_not_of("0123456789.mtd", 6) == std::string_view::npos;
}

std::string resolve_shim(const Machine& machine, const std::string& path) {
  const std::string shims(parent_path(path));
  const std::string root(parent_path(shims));
  if (file_name(shims) != "shims" || !machine.files.is_directory(root + "/versions"))
    return resolve_apple_stub(machine.files, path);
  const std::string versions = pyenv_versions(machine, root);
  for (const std::string_view version : split_words(versions)) {
    // "3.11" stands for the newest 3.11.x.
    for (const std::string_view rest : {"", ".??", ".?"}) {
      const Strings found =
          machine.files.glob(compose("{}/versions/{}{}/bin/{}", root, version, rest, file_name(path)));
      if (!found.empty()) return found.back();
    }
  }
  Machine without_shims = machine;
  without_shims.variables["PATH"] = replace_all(machine.variable("PATH"), shims, "/nonexistent");
  const std::string system = find_on_path(without_shims, file_name(path));
  return system.empty() ? path : system;
}

std::string interpreter_in(const FileView& files, const std::string& prefix) {
  Strings candidates = {prefix + "/bin/python", prefix + "/bin/python3"};
  for (const std::string& path : files.glob(prefix + "/bin/python[23]*")) {
    if (is_python_name(file_name(path))) candidates.push_back(path);
  }
  for (const std::string& path : candidates) {
    if (files.is_file(path)) return path;
  }
  if (std::string windows = windows_interpreter_in(files, prefix); !windows.empty()) return windows;
  return files.is_file(prefix + "/pyvenv.cfg") ? candidates.front() : "";
}

std::optional<PythonEnvironment> probe_interpreter(const Machine& machine, const std::string& path) {
  if (is_windows_python_name(file_name(path))) return probe_windows_python(machine, path);
  const FileView& files = machine.files;
  PythonEnvironment environment;
  Interpreter& python = environment.interpreter;
  python.path = path;
  const std::string bin = files.real_path(std::string(parent_path(path)));
  const std::string own_prefix(parent_path(bin));
  const std::optional<std::string> config = files.read_text(join_path(own_prefix, "pyvenv.cfg"));
  Settings venv = parse_key_values(config.value_or(""));

  const std::string executable = files.real_path(path);
  if (files.is_file(executable)) python.standard_library = standard_library_of(machine, executable, venv);
  // virtualenv before version 20 links a part of the standard library, and names the installation here.
  const std::optional<std::string> old_base = files.read_text(python.standard_library + "/orig-prefix.txt");
  if (old_base)
    python.standard_library = compose("{}/lib/{}", trim(*old_base), file_name(python.standard_library));
  std::string library_name(file_name(python.standard_library));
  if (library_name.empty() && config) {
    const Strings own = files.glob(own_prefix + "/lib/python[23].*");
    library_name = own.empty() ? "python" + venv["version"] + venv["version_info"] : file_name(own.back());
  }
  const std::string version = short_version_in(library_name);
  if (!Version::parse(version)) return std::nullopt;

  python.base_prefix = parent_path(parent_path(python.standard_library));
  python.prefix = config || old_base ? own_prefix : python.base_prefix;
  python.version =
      *Version::parse(python.base_prefix.empty() ? version : full_version(files, python, version));
  const bool has_m = python.version.part(0) == 3 && python.version.part(1) < 8;
  python.abi_flags = library_name.ends_with('t') ? "t" : has_m ? "m" : "";
  python.architecture = architecture_of(machine, executable);
  python.extension_suffixes = extension_suffixes(files, python);
  if (!python.standard_library.empty()) python.builtin_modules = builtin_modules(files, python);

  if (config || old_base) {
    environment.kind = PythonEnvironment::Kind::venv;
    environment.made_by_uv = venv.contains("uv");
    environment.includes_base_packages =
        config ? includes_system_site(venv)
               : !files.is_file(compose("{}/lib/{}/no-global-site-packages.txt", own_prefix, library_name));
  } else if (files.is_directory(join_path(python.prefix, "conda-meta"))) {
    environment.kind = PythonEnvironment::Kind::conda;
    environment.conda_program = conda_program(machine, python.prefix);
  } else {
    environment.externally_managed = files.is_file(python.standard_library + "/EXTERNALLY-MANAGED");
  }
  adapt_to_macos(machine, environment);
  return environment;
}

}  // namespace stackmend
