#include "locate/survey.h"

#include "base/path.h"
#include "knowledge/patterns.h"
#include "locate/prefixes.h"

namespace stackmend {
namespace {

constexpr size_t k_directories_of_an_area = 6000;
constexpr size_t k_survey_depth = 8;

Strings named_directories(const Machine& machine) {
  Strings directories;
  for (const auto& [name, value] : machine.variables) {
    if (!matches_any(location_facts().folder_variables, name)) continue;
    for (const std::string& entry : directories_of(value)) {
      const bool is_part = is_one_of(file_name(entry), {"bin", "sbin", "lib", "lib64", "include"});
      const std::string directory(is_part ? parent_path(entry) : entry);
      if (!is_one_of(directory, {"/usr", "/usr/local"}) && directory != machine.variable("HOME"))
        add_once(directories, directory);
    }
  }
  return directories;
}

bool is_worth_entering(const std::string& python_prefix, const SurveyedDirectory& directory,
                       const DirectoryEntry& entry) {
  if (contains(entry.name, ":")) return false;
  if (entry.name.starts_with('.')) return includes(location_facts().hidden_folders, entry.name);
  if (includes(location_facts().barren_folders, entry.name)) return false;
  const std::string_view name = file_name(directory.path);
  if (matches_glob("python[23]*", name) && !contains(directory.path, "/include/")) {
    return entry.name.ends_with("-packages") &&
           (python_prefix.empty() || is_inside(directory.path, python_prefix));
  }
  const bool is_package = parent_path(directory.path).ends_with("-packages");
  return !is_package || name == "nvidia" || includes(location_facts().package_folders, entry.name);
}

}  // namespace

bool SurveyedDirectory::has_file(std::string_view name) const {
  const DirectoryEntry* entry = find_entry(listing, name);
  return entry != nullptr && entry->kind == FileKind::file;
}

Survey Survey::for_build(const Machine& machine, const std::string& python_prefix) {
  Strings environment;
  if (!is_one_of(python_prefix, {"", "/usr", "/usr/local"})) environment.push_back(python_prefix);
  std::vector<Strings> areas = {{machine.working_directory}, environment, named_directories(machine)};
  const std::string home = machine.variable("HOME");
  const std::string parent(machine.working_directory == home ? "" : parent_path(machine.working_directory));
  for (const std::string& pattern : location_facts().system_folders)
    areas.push_back(machine.files.glob(pattern));
  areas.push_back({parent});
  for (const std::string& directory : location_facts().installation_folders) areas.push_back({directory});
  areas.push_back({std::string(parent == home ? "" : parent_path(parent))});
  areas.push_back({home});
  // What lies in everybody's directories is not the user's choice.
  const auto is_unfit = [](const std::string& root) {
    return !root.starts_with('/') || contains(root, ":") || includes(location_facts().common_ground, root);
  };
  for (Strings& roots : areas) std::erase_if(roots, is_unfit);
  return {machine.files, std::move(areas), k_survey_depth, std::bind_front(is_worth_entering, python_prefix)};
}

bool Survey::read_next() {
  while (true) {
    while (m_waiting.empty() || m_budget == 0) {
      m_is_complete &= m_waiting.empty();
      if (m_next_area == m_areas.size()) return false;
      m_waiting.clear();
      for (const std::string& root : m_areas[m_next_area]) m_waiting.emplace_back(root, 0);
      m_budget = k_directories_of_an_area;
      ++m_next_area;
    }
    const auto [path, depth] = m_waiting.front();
    m_waiting.pop_front();
    std::optional<Listing> listing = m_seen.insert(path).second ? m_files.list(path) : std::nullopt;
    if (!listing) continue;
    --m_budget;
    const SurveyedDirectory& directory =
        m_read.emplace_back(SurveyedDirectory{path, std::move(*listing), m_next_area - 1});
    for (const DirectoryEntry& entry : directory.listing) {
      if (depth == m_depth || entry.kind != FileKind::directory || entry.is_link) continue;
      if (!m_is_worth_entering || m_is_worth_entering(directory, entry))
        m_waiting.emplace_back(join_path(path, entry.name), depth + 1);
    }
    return true;
  }
}

bool Survey::walk(const std::function<bool(const SurveyedDirectory&)>& visit) {
  for (size_t i = 0; i < m_read.size() || read_next(); ++i) {
    if (visit(m_read[i])) return true;
  }
  return false;
}

}  // namespace stackmend
