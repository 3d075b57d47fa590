#include "probe/project/sources.h"

#include <deque>

#include "base/format.h"
#include "base/identifier.h"
#include "base/path.h"
#include "knowledge/call_facts.h"

namespace stackmend {
namespace {

bool is_listed(const Strings& patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches_glob(pattern, name); });
}

bool is_source_name(std::string_view name) {
  return !name.starts_with('.') && (name.ends_with(".py") || name.ends_with(".ipynb"));
}

bool is_environment(const Listing& listing) {
  return find_entry(listing, "pyvenv.cfg") != nullptr || find_entry(listing, "conda-meta") != nullptr ||
         std::ranges::any_of(listing,
                             [](const DirectoryEntry& each) { return each.name.ends_with(".dist-info"); });
}

// "a.b" for a/b.py or a/b/__init__.py, where `a` is the outermost package.
std::string module_name_of(const FileView& files, std::string_view path) {
  std::string name(file_name(path).substr(0, file_name(path).rfind('.')));
  for (std::string_view directory = parent_path(path);
       directory.size() > 1 && is_module_name(file_name(directory)) &&
       files.is_file(join_path(directory, "__init__.py"));
       directory = parent_path(directory))
    name = compose("{}.{}", file_name(directory), name);
  return name.ends_with(".__init__") ? name.substr(0, name.rfind('.')) : name;
}

bool has_main_guard(const FileView& files, const std::string& path) {
  return contains(files.read(path).value_or(""), "__main__");
}

class EntryChooser {
 public:
  EntryChooser(const FileView& files, Program& program) : m_files(files), m_program(program) {
    for (const std::string& path : program.sources) {
      const auto is_aside = [](std::string_view part) { return is_listed(layout_facts().not_run, part); };
      if (std::ranges::none_of(split(relative_path(path, program.root), '/'), is_aside))
        m_candidates.push_back(path);
    }
  }

  void choose(const Strings& commands) {
    for (const std::string& command : commands) add_command(command);
    add_main([&](const std::string& path) {
      return is_at_top(path) && is_listed(layout_facts().main_scripts, file_name(path));
    });
    if (!m_program.name.empty()) add_main([&](const std::string& path) { return is_top_package(path); });
    const std::string readme = m_files.read_text(m_program.root + "/README.md").value_or("");
    const auto is_script = [&](const std::string& path) {
      return path.ends_with(".py") && !path.ends_with("/__init__.py");
    };
    // The first rule that finds any decides.
    const std::function<bool(const std::string&)> rules[] = {
        [&](const std::string& path) { return is_at_top(path) && is_run_by(readme, path); },
        [&](const std::string& path) {
          return is_at_top(path) && is_script(path) && has_main_guard(m_files, path);
        },
        [&](const std::string& path) { return is_at_top(path) && is_script(path); },
        [&](const std::string& path) { return is_at_top(path); },
        [&](const std::string& path) {
          return is_run_by(readme, path) || is_listed(layout_facts().main_scripts, file_name(path));
        },
        [&](const std::string& path) { return is_top_package(path); },
        [&](const std::string& path) { return !is_script(path) || has_main_guard(m_files, path); },
        [&](const std::string&) { return true; }};
    for (const auto& rule : rules) {
      if (m_program.entry_points.empty()) add_main(rule);
    }
    for (const std::string& path : m_candidates)
      m_program.entry_points.push_back(entry_point_for(m_files, path));
  }

 private:
  bool is_at_top(const std::string& path) const { return parent_path(path) == m_program.root; }

  bool is_top_package(const std::string& path) const {
    const std::string_view above = parent_path(parent_path(path));
    return file_name(path) == "__init__.py" &&
           (above == m_program.root || above == m_program.root + "/src") &&
           !is_listed(layout_facts().side_packages, file_name(parent_path(path)));
  }

  bool is_run_by(std::string_view readme, const std::string& path) const {
    const std::string_view relative = relative_path(path, m_program.root);
    return contains(readme, compose("python {}", relative)) ||
           contains(readme, compose("python3 {}", relative));
  }

  void add_main(const std::function<bool(const std::string&)>& is_main) {
    std::erase_if(m_candidates, [&](const std::string& path) {
      if (!is_main(path)) return false;
      m_program.entry_points.emplace_back(entry_point_for(m_files, path)).is_main = true;
      return true;
    });
  }

  void add_command(std::string_view command) {
    const std::string module(before(command, ":"));
    for (const char* top : {"/", "/src/"}) {
      for (const char* ending : {".py", "/__init__.py"}) {
        const std::string path = m_program.root + top + replace_all(module, ".", "/") + ending;
        if (includes(m_candidates, path))
          return m_program.entry_points.push_back(
              {EntryPoint::Kind::module, path, module, std::string(after(command, ":")), true});
      }
    }
  }

  const FileView& m_files;
  Program& m_program;
  Strings m_candidates;
};

}  // namespace

void find_sources(const FileView& files, Program& program) {
  constexpr size_t k_most_sources = 20'000;
  constexpr size_t k_most_directories = 20'000;
  constexpr size_t k_entries_of_data = 500;
  constexpr uint64_t k_size_of_huge_directory = 1 << 20;
  constexpr int k_most_levels_without_code = 3;
  std::deque<std::pair<std::string, int>> waiting = {{program.root, 0}};
  for (size_t listed = 0; !waiting.empty(); ++listed, waiting.pop_front()) {
    if (listed == k_most_directories || program.sources.size() > k_most_sources) {
      program.unknown.push_back(
          {compose("the files from {} on", waiting.front().first),
           compose("at most {} directories and {} sources are read", k_most_directories, k_most_sources)});
      return;
    }
    const auto [directory, barren] = waiting.front();
    const bool is_root = listed == 0;
    if (!is_root && files.status(directory).size > k_size_of_huge_directory &&
        !files.is_file(directory + "/__init__.py"))
      continue;
    const Listing listing = files.list(directory).value_or(Listing());
    if (!is_root && is_environment(listing)) continue;
    const size_t known = program.sources.size();
    for (const DirectoryEntry& entry : listing) {
      if (entry.kind == FileKind::file && is_source_name(entry.name))
        program.sources.push_back(join_path(directory, entry.name));
    }
    const bool has_code = program.sources.size() > known;
    if (!has_code && !is_root && (listing.size() > k_entries_of_data || barren == k_most_levels_without_code))
      continue;
    for (const DirectoryEntry& entry : listing) {
      if (entry.kind == FileKind::directory && !entry.is_link &&
          !is_listed(layout_facts().not_code, entry.name))
        waiting.emplace_back(join_path(directory, entry.name), has_code ? 0 : barren + 1);
    }
  }
}

EntryPoint entry_point_for(const FileView& files, const std::string& path) {
  if (path.ends_with(".ipynb")) return {EntryPoint::Kind::notebook, path};
  const std::string module = path.ends_with(".py") ? module_name_of(files, path) : "";
  if (file_name(path) == "__init__.py" && module != "__init__")
    return {EntryPoint::Kind::module, path, module};
  if (!contains(module, ".")) return {EntryPoint::Kind::script, path};
  const std::string source = files.read(path).value_or("");
  if (!contains(source, "__main__") && file_name(path) != "__main__.py")
    return {EntryPoint::Kind::module, path, module};
  const bool needs_package = contains(source, "from .") || contains_word(source, before(module, ".")) ||
                             file_name(path) == "__main__.py";
  return {EntryPoint::Kind::script, path, needs_package ? module : ""};
}

void choose_entry_points(const FileView& files, const Strings& commands, Program& program) {
  EntryChooser(files, program).choose(commands);
}

}  // namespace stackmend
