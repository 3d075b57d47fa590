// The order: the working directory, PYTHONPATH, the standard library, a venv's site-packages, the user's,
// the installation's. Each site directory is followed by what its .pth files add.
#include "probe/search_path.h"

#include "base/format.h"
#include "base/identifier.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "formats/python/effects.h"
#include "probe/macos_python.h"

namespace stackmend {
namespace {

using Origin = PathEntry::Origin;

class SearchPathBuilder {
 public:
  SearchPathBuilder(const Machine& machine, PythonEnvironment& environment)
      : m_machine(machine),
        m_files(machine.files),
        m_environment(environment),
        m_python(environment.interpreter) {}

  void build() {
    const std::string pythonpath = m_machine.variable("PYTHONPATH");
    if (!pythonpath.empty() && !m_environment.is_isolated) {
      const std::vector<std::string_view> unix_entries = split(pythonpath, ':');
      for (const std::string& entry : m_python.os == Os::windows
                                          ? split_windows_list(pythonpath)
                                          : Strings(unix_entries.begin(), unix_entries.end())) {
        const std::string directory = join_path(m_machine.working_directory, entry);
        if (directory != m_machine.working_directory) add(directory, Origin::pythonpath);
      }
    }
    m_environment.layout.empty() ? add_unix_layout() : add_given_layout();
    if (!m_environment.is_isolated) add_working_directory();
  }

 private:
  void add_given_layout() {
    for (const PathEntry& entry : m_environment.layout) {
      if (entry.origin == Origin::site || entry.origin == Origin::user_site) {
        add_site(entry.directory, entry.origin);
      } else {
        add(entry.directory, entry.origin);
      }
    }
  }

  void add_unix_layout() {
    add_standard_library();
    if (m_environment.kind == PythonEnvironment::Kind::venv) add_sites_of(m_python.prefix);
    if (m_environment.includes_base_packages) {
      add_user_site();
      if (!m_python.base_prefix.empty()) add_sites_of(m_python.base_prefix);
      for (const std::string& directory : outer_site_directories(m_python)) add_site(directory, Origin::site);
    }
  }

  std::string library_name() const {
    return "python" + m_python.short_version() + (m_python.abi_flags == "t" ? "t" : "");
  }

  std::string path_from(const std::string& directory, std::string_view written) const {
    if (m_python.os != Os::windows) return normal_path(join_path(directory, written));
    return CaseBlindFinder(m_files).spelling(join_path(directory, from_windows_path(written)));
  }

  // Returns whether the path exists.
  bool add(const std::string& path, Origin origin) {
    if (!path.starts_with('/')) return false;
    const FileKind kind = m_files.status(path).kind;
    if (kind == FileKind::absent || kind == FileKind::broken_link) return false;
    const std::string directory = m_files.real_path(path);
    for (PathEntry& entry : m_environment.search_path) {
      if (entry.directory != directory) continue;
      // PYTHONPATH often repeats a directory that belongs to the environment anyway.
      if (origin != Origin::pth_file) entry.origin = origin;
      return true;
    }
    m_environment.search_path.push_back({directory, origin});
    return true;
  }

  // It comes first, unless it is a directory of the environment itself and so shadows nothing.
  void add_working_directory() {
    const bool safe_path =
        !m_machine.variable("PYTHONSAFEPATH").empty() && m_python.version >= *Version::parse("3.11");
    std::vector<PathEntry>& path = m_environment.search_path;
    const std::string& directory = m_machine.working_directory;
    if (directory.empty() || safe_path || std::any_of(path.begin(), path.end(), [&](const PathEntry& each) {
          return each.directory == directory;
        })) {
      return;
    }
    path.insert(path.begin(), {directory, Origin::working_directory});
  }

  void add_standard_library() {
    const std::string& library = m_python.standard_library;
    if (library.empty()) return;
    add(library, Origin::standard_library);
    if (m_python.is_python2()) {
      for (const std::string& directory : m_files.glob(library + "/plat-*"))
        add(directory, Origin::standard_library);
      add(library + "/lib-tk", Origin::standard_library);
    }
    add(library + "/lib-dynload", Origin::standard_library);
  }

  void add_user_site() {
    if (!m_machine.variable("PYTHONNOUSERSITE").empty()) return;
    if (const std::string site = framework_user_site(m_machine, m_python); !site.empty())
      return add_site(site, Origin::user_site);
    // This user's packages are not for another system's Python.
    if (m_python.os != m_machine.os && !m_machine.is_foreign) return;
    std::string base = m_machine.variable("PYTHONUSERBASE");
    if (base.empty() && !m_machine.variable("HOME").empty()) base = m_machine.variable("HOME") + "/.local";
    if (!base.empty()) add_site(compose("{}/lib/{}/site-packages", base, library_name()), Origin::user_site);
  }

  void add_sites_of(const std::string& prefix) {
    // Distributions patch site.py, and the patch shows in its text.
    const std::string site_source = m_files.read(m_python.standard_library + "/site.py").value_or("");
    const bool is_venv = prefix != m_python.base_prefix;
    Strings directories;
    if (contains(site_source, "\"dist-packages\"")) {
      if (is_venv) directories.emplace_back("lib/{}/site-packages");
      directories.emplace_back("local/lib/{}/dist-packages");
      if (!m_python.is_python2()) directories.emplace_back("lib/python3/dist-packages");
      directories.emplace_back("lib/{}/dist-packages");
    } else {
      if (!is_venv && contains(site_source, "RPM_BUILD_ROOT")) {
        directories = {"local/lib64/{}/site-packages", "local/lib/{}/site-packages"};
      }
      if (contains(m_python.standard_library, "/lib64/")) directories.emplace_back("lib64/{}/site-packages");
      directories.emplace_back("lib/{}/site-packages");
    }
    for (const std::string& directory : directories) {
      add_site(join_path(prefix, replace_all(directory, "{}", library_name())), Origin::site);
    }
  }

  void add_site(const std::string& path, Origin origin) {
    if (!add(path, origin)) return;
    const std::string directory = m_files.real_path(path);
    const Listing listing = m_files.list(directory).value_or(Listing());
    const bool reads_start_files = m_python.version.part(0) == 3 && m_python.version.part(1) >= 15;
    for (const DirectoryEntry& entry : listing) {
      if (entry.name.starts_with('.')) continue;
      if (entry.name.ends_with(".start") && reads_start_files)
        read_start_file(directory, join_path(directory, entry.name));
      if (!entry.name.ends_with(".pth")) continue;
      const std::string start_file = entry.name.substr(0, entry.name.rfind('.')) + ".start";
      const bool runs_code = !reads_start_files || find_entry(listing, start_file) == nullptr;
      read_pth(directory, join_path(directory, entry.name), runs_code);
    }
  }

  // PEP 829: a `package.module:callable` on each line. They replace the code in the .pth file of that name.
  void read_start_file(const std::string& site, const std::string& path) {
    const std::string contents = m_files.read_text(path).value_or("");
    for (const std::string_view line : split_lines(contents)) {
      const std::string_view module = before(trim(line), ":");
      if (contains(line, ":") && is_module_name(module)) add_startup_module(site, std::string(module));
    }
  }

  void add_startup_module(const std::string& site, const std::string& module) {
    if (!read_editable_finder(join_path(site, module + ".py")))
      add_once(m_environment.startup_modules, module);
  }

  void read_pth(const std::string& site, const std::string& path, bool runs_code) {
    const std::optional<std::string> text = m_files.read_text(path);
    if (!text) m_environment.unknown.push_back({path, "it cannot be read, so sys.path may lack directories"});
    const std::string contents = text.value_or("");
    for (const std::string_view line : split_lines(contents)) {
      if (line.starts_with('#') || trim(line).empty()) continue;
      if (line.starts_with("import ") || line.starts_with("import\t")) {
        if (runs_code) read_startup_code(site, path, line);
      } else if (const std::string directory = path_from(site, trim(line));
                 !add(directory, Origin::pth_file)) {
        m_environment.dead_path_entries.emplace_back(directory, path);
      }
    }
  }

  void read_startup_code(const std::string& site, const std::string& pth, std::string_view line) {
    const python::SyntaxTree tree = python::parse(line);
    const bool edits_path = python::edits_sys_path(tree);
    for (std::vector<const python::Node*> waiting = {tree.root}; !waiting.empty();) {
      const python::Node& node = *waiting.back();
      waiting.pop_back();
      for (const python::Node* later : {node.next, node.first}) {
        if (later != nullptr) waiting.push_back(later);
      }
      if (node.kind == python::NodeKind::alias && !is_one_of(node.text, {"os", "sys", "types", "site"}))
        add_startup_module(site, std::string(node.text));
      // `import sys; sys.path.insert(0, "/some/folder")`
      if (node.kind == python::NodeKind::string && edits_path) {
        const std::string_view text = python::string_contents(node.text);
        // Another string may be a secret, which a snapshot would keep if it were looked up as a path.
        const bool may_be_path =
            text.starts_with('/') || text.starts_with('.') ||
            find_entry(m_files.list(site).value_or(Listing()), before(text, "/")) != nullptr;
        if (text.size() > 1 && may_be_path && !add(join_path(site, text), Origin::pth_file) &&
            text.starts_with('/')) {
          m_environment.dead_path_entries.emplace_back(text, pth);
        }
      }
    }
  }

  // setuptools writes `MAPPING = {"package": "/source/package"}` into the finder of an editable install.
  bool read_editable_finder(const std::string& path) {
    if (!file_name(path).starts_with("__editable__")) return false;
    const std::string source = m_files.read_text(path).value_or("");
    const python::SyntaxTree tree = python::parse(source);
    for (const python::Node& statement : *tree.root) {
      if (statement.first == nullptr || statement.first->text != "MAPPING" ||
          statement.last->kind != python::NodeKind::dictionary) {
        continue;
      }
      for (const python::Node* key = statement.last->first; key != nullptr && key->next != nullptr;
           key = key->next->next) {
        m_environment.mapped_modules.emplace(python::string_contents(key->text),
                                             path_from("", python::string_contents(key->next->text)));
      }
      return true;
    }
    return false;
  }

  const Machine& m_machine;
  const FileView& m_files;
  PythonEnvironment& m_environment;
  const Interpreter& m_python;
};

}  // namespace

void probe_search_path(const Machine& machine, PythonEnvironment& environment) {
  SearchPathBuilder(machine, environment).build();
}

}  // namespace stackmend
