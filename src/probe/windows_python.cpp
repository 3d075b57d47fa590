// By "Finding modules" in Python's "Using Python on Windows". An installation has python.exe, DLLs and Lib
// side by side. A venv's python.exe only starts the one that pyvenv.cfg names. A ._pth file replaces all of
// sys.path.
#include "probe/windows_python.h"

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "formats/package_metadata.h"
#include "formats/pe.h"
#include "knowledge/python_facts.h"
#include "knowledge/windows_facts.h"
#include "probe/assumed_python.h"
#include "probe/interpreter.h"

namespace stackmend {
namespace {

class WindowsPythonProbe {
 public:
  WindowsPythonProbe(const Machine& machine, const std::string& path)
      : m_machine(machine), m_files(machine.files), m_finder(machine.files), m_path(path) {}

  std::optional<PythonEnvironment> probe() {
    const std::string directory = m_files.real_path(std::string(parent_path(m_path)));
    const std::string above(parent_path(directory));
    const std::optional<std::string> config = m_files.read_text(join_path(above, "pyvenv.cfg"));
    if (config && equal_without_case(file_name(directory), "Scripts"))
      return probe_venv(above, parse_key_values(*config));
    if (!read_installation(join_path(directory, file_name(m_path)))) return std::nullopt;
    m_python.prefix = m_python.base_prefix;
    if (!read_pth_file()) {
      add_standard_library();
      add_base_sites();
    }
    if (m_files.is_directory(m_python.prefix + "/conda-meta")) {
      m_environment.kind = PythonEnvironment::Kind::conda;
      m_environment.conda_program = conda_program(m_machine, m_python.prefix);
      // Run on Unix, conda puts the pure packages there. check_interpreter says so, once.
      add(compose("{}/lib/python{}/site-packages", m_python.prefix, m_python.short_version()), Origin::site);
    }
    return std::move(m_environment);
  }

 private:
  using Origin = PathEntry::Origin;

  std::string inside(const std::string& directory, std::string_view name) const {
    return m_finder.spelling(join_path(directory, name));
  }
  void add(std::string directory, Origin origin) {
    m_environment.layout.push_back({std::move(directory), origin});
  }

  // "python312.dll": the one that the program imports or, where that is damaged, one that lies beside it.
  std::string python_dll(const std::string& program) {
    const std::optional<MappedFile> mapped = m_files.map(program);
    const PeFile pe(mapped ? mapped->bytes : "");
    m_python.architecture = pe.machine != 0 ? pe.architecture() : "x86_64";
    Strings names;
    for (const PeDependency& dependency : pe.dependencies) names.push_back(lower(dependency.name));
    for (const DirectoryEntry& entry : m_files.list(std::string(parent_path(program))).value_or(Listing()))
      names.push_back(lower(entry.name));
    const auto found = std::find_if(names.begin(), names.end(),
                                    [](auto& name) { return contains(python_of_dll(name), "."); });
    return found == names.end() ? "" : *found;
  }

  bool read_installation(const std::string& program) {
    const std::string dll = python_dll(program);
    const std::string tag = python_of_dll(dll);
    std::optional<Version> version = Version::parse(before(tag, "t"));
    if (!version) return false;
    const std::string base(parent_path(program));
    const std::optional<MappedFile> mapped = m_files.map(inside(base, dll));
    // The third number is 1000 times the micro version, and more for the release level.
    const std::optional<Version> full = PeFile(mapped ? mapped->bytes : "").file_version();
    if (full && full->has_same_minor(*version))
      version = Version::parse(compose("{}.{}", version->text(), full->part(2) / 1000));
    m_stem = before(dll, ".");
    m_python.path = m_path;
    m_python.launched_program = program;
    m_python.base_prefix = base;
    m_python.version = version.value_or(Version());
    m_python.abi_flags = tag.ends_with('t') ? "t" : "";
    m_python.os = Os::windows;
    m_python.extension_suffixes = usual_extension_suffixes(m_python);
    if (m_files.is_file(inside(base, "Lib/os.py")) || m_files.is_file(inside(base, "Lib/os.pyc"))) {
      m_python.standard_library = inside(base, "Lib");
    } else {
      read_zipped_library(inside(base, m_stem + ".zip"));
    }
    return true;
  }

  // Its modules are bytecode, so they count as built in.
  void read_zipped_library(const std::string& zip) {
    const std::optional<MappedFile> mapped = m_files.map(zip);
    if (!mapped) return;
    m_python.standard_library = zip;
    const std::string_view directory =
        mapped->bytes.substr(std::min(mapped->bytes.find("PK\1\2"), mapped->bytes.size()));
    for (const std::string& name : standard_modules().modules) {
      const bool is_c_module =
          includes(python_facts().c_modules, name) && !is_for_other_system(name, Os::windows);
      const auto is_listed = [&] {
        return contains(directory, name + ".py") || contains(directory, name + "/__init__.py");
      };
      if (is_c_module || ask_if(m_files, zip, {"lists", name}, is_listed))
        m_python.builtin_modules.push_back(name);
    }
  }

  void add_standard_library() {
    add(inside(m_python.base_prefix, "DLLs"), Origin::standard_library);
    add(inside(m_python.base_prefix, "Lib"), Origin::standard_library);
    add(m_python.base_prefix, Origin::standard_library);
  }

  void add_base_sites() {
    std::string base = from_windows_path(m_machine.variable("PYTHONUSERBASE"));
    if (base.empty() && !m_machine.variable("APPDATA").empty())
      base = from_windows_path(m_machine.variable("APPDATA")) + "/Python";
    const std::string_view cpu = m_python.version < Version::parse("3.10") ? ""
                                 : m_python.architecture == "i686"         ? "-32"
                                 : m_python.architecture == "aarch64"      ? "-arm64"
                                                                           : "";
    if (!base.empty() && m_machine.variable("PYTHONNOUSERSITE").empty())
      add(inside(base, compose("P{}{}/site-packages", m_stem.substr(1), cpu)), Origin::user_site);
    add(inside(m_python.base_prefix, "Lib/site-packages"), Origin::site);
  }

  bool read_pth_file() {
    const std::string& base = m_python.base_prefix;
    std::optional<std::string> text = m_files.read_text(inside(base, m_stem + "._pth"));
    if (!text) text = m_files.read_text(inside(base, compose("{}._pth", before(file_name(m_path), ".exe"))));
    if (!text) return false;
    m_environment.is_isolated = true;
    bool imports_site = false;
    for (const std::string_view whole : split_lines(*text)) {
      const std::string_view line = trim(before(whole, "#"));
      imports_site |= line == "import site";
      if (line.empty() || line.starts_with("import ")) continue;
      const std::string directory = inside(base, from_windows_path(line));
      const bool is_standard =
          directory == base || directory == m_python.standard_library || directory == inside(base, "DLLs");
      if (!is_standard || !m_files.is_file(directory))
        add(directory, is_standard ? Origin::standard_library : Origin::pth_file);
    }
    if (imports_site) add_base_sites();
    // An empty layout would stand for Unix's.
    if (m_environment.layout.empty()) add(m_python.standard_library, Origin::standard_library);
    return true;
  }

  std::optional<PythonEnvironment> probe_venv(const std::string& prefix,
                                              std::map<std::string, std::string> settings) {
    const std::string& home = settings["home"];
    const std::string site = inside(prefix, "Lib/site-packages");
    const std::string base = home.empty() ? "" : m_finder.spelling(from_windows_path(home));
    const std::string program = base.starts_with('/') ? m_finder.find_in(base, "python.exe") : "";
    if (!program.empty() && read_installation(program)) {
      add_standard_library();
      add(site, Origin::site);
      m_environment.includes_base_packages = includes_system_site(settings);
      if (m_environment.includes_base_packages) add_base_sites();
    } else if (!assume_base(prefix, site, settings)) {
      return std::nullopt;
    }
    m_environment.kind = PythonEnvironment::Kind::venv;
    m_environment.made_by_uv = settings.contains("uv");
    m_python.path = m_path;
    m_python.prefix = prefix;
    return std::move(m_environment);
  }

  bool assume_base(const std::string& prefix, const std::string& site,
                   std::map<std::string, std::string>& settings) {
    const GivenPlatform wheels = platform_of_packages(m_files, site);
    const std::string& named = settings["version"].empty() ? settings["version_info"] : settings["version"];
    std::optional<Version> version = Version::parse(before(named, ".final"));
    if (!version) version = m_machine.given.python ? m_machine.given.python : wheels.python;
    if (!version) return false;
    const std::optional<MappedFile> launcher = m_files.map(m_path);
    const PeFile pe(launcher ? launcher->bytes : "");
    const std::string cpu = pe.machine != 0               ? pe.architecture()
                            : wheels.architecture.empty() ? "x86_64"
                                                          : wheels.architecture;
    m_environment = assumed_environment(Os::windows, cpu, *version, prefix, {site});
    m_environment.is_isolated = false;
    // On the drive that holds Windows the installation would be in view, so it is gone. The Store's cannot be
    // read.
    const std::string home = lower(settings["home"]);
    if (m_machine.os == Os::windows && home.starts_with("c:") && !contains(home, "windowsapps")) {
      m_python.is_assumed = false;
      m_python.launched_program = join_path(from_windows_path(settings["home"]), "python.exe");
      m_environment.unknown.clear();
    }
    return true;
  }

  const Machine& m_machine;
  const FileView& m_files;
  const CaseBlindFinder m_finder;
  const std::string& m_path;
  PythonEnvironment m_environment;
  Interpreter& m_python = m_environment.interpreter;
  std::string m_stem;  // "python312"
};

}  // namespace

bool is_windows_python_name(std::string_view file) {
  const std::string name = lower(file);
  return name.ends_with(".exe") && is_python_name(replace_all(before(name, ".exe"), "pythonw", "python"));
}

std::string windows_interpreter_in(const FileView& files, const std::string& prefix) {
  const CaseBlindFinder finder(files);
  Strings directories = {prefix, finder.find_in(prefix, "Scripts")};
  // WinPython keeps it in python-3.12.4.amd64 or python, and portable programs in the likes of
  // python_embeded.
  for (const DirectoryEntry& entry : files.list(prefix).value_or(Listing())) {
    if (entry.kind == FileKind::directory && lower(entry.name).starts_with("python"))
      directories.push_back(join_path(prefix, entry.name));
  }
  for (const std::string& directory : directories) {
    std::string path = directory.empty() ? "" : finder.find_in(directory, "python.exe");
    if (!path.empty()) return path;
  }
  const bool is_venv = files.is_file(prefix + "/pyvenv.cfg") &&
                       files.is_directory(prefix + "/Lib/site-packages") &&
                       !files.is_directory(prefix + "/bin");
  return is_venv ? prefix + "/Scripts/python.exe" : "";
}

std::optional<PythonEnvironment> probe_windows_python(const Machine& machine, const std::string& path) {
  return WindowsPythonProbe(machine, path).probe();
}

}  // namespace stackmend
