#include "locate/survey.h"

#include "base/path.h"
#include "knowledge/patterns.h"
#include "locate/prefixes.h"

namespace stackmend {
namespace {

constexpr size_t k_folders_of_an_area = 6000;
constexpr size_t k_survey_depth = 8;

Strings named_folders(const Machine& machine) {
  Strings folders;
  for (const auto& [name, value] : machine.variables) {
    if (!matches_any(location_facts().list("folder_variables"), name)) continue;
    for (const std::string& entry : folders_of(value)) {
      const bool is_part = is_one_of(file_name(entry), {"bin", "sbin", "lib", "lib64", "include"});
      const std::string folder(is_part ? parent_path(entry) : entry);
      if (!is_one_of(folder, {"/usr", "/usr/local"}) && folder != machine.variable("HOME"))
        add_once(folders, folder);
    }
  }
  return folders;
}

bool is_worth_entering(const std::string& python_prefix, const SurveyedFolder& folder,
                       const FolderEntry& entry) {
  if (contains(entry.name, ":")) return false;
  if (entry.name.starts_with('.')) return includes(location_facts().list("hidden_folders"), entry.name);
  if (includes(location_facts().list("barren_folders"), entry.name)) return false;
  const std::string_view name = file_name(folder.path);
  if (matches_glob("python[23]*", name) && !contains(folder.path, "/include/")) {
    return entry.name.ends_with("-packages") &&
           (python_prefix.empty() || is_inside(folder.path, python_prefix));
  }
  const bool is_package = parent_path(folder.path).ends_with("-packages");
  return !is_package || name == "nvidia" || includes(location_facts().list("package_folders"), entry.name);
}

}  // namespace

bool SurveyedFolder::has_file(std::string_view name) const {
  const FolderEntry* entry = find_entry(listing, name);
  return entry != nullptr && entry->kind == FileKind::file;
}

Survey Survey::for_build(const Machine& machine, const std::string& python_prefix) {
  Strings environment;
  if (!is_one_of(python_prefix, {"", "/usr", "/usr/local"})) environment.push_back(python_prefix);
  std::vector<Strings> areas = {{machine.working_folder}, environment, named_folders(machine)};
  const std::string home = machine.variable("HOME");
  const std::string parent(machine.working_folder == home ? "" : parent_path(machine.working_folder));
  for (const std::string& pattern : location_facts().list("system_folders"))
    areas.push_back(machine.files.glob(pattern));
  areas.push_back({parent});
  for (const std::string& folder : location_facts().list("installation_folders")) areas.push_back({folder});
  areas.push_back({std::string(parent == home ? "" : parent_path(parent))});
  areas.push_back({home});
  // What lies in everybody's directories is not the user's choice.
  const auto is_unfit = [](const std::string& root) {
    return !root.starts_with('/') || contains(root, ":") ||
           includes(location_facts().list("common_ground"), root);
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
      m_budget = k_folders_of_an_area;
      ++m_next_area;
    }
    const auto [path, depth] = m_waiting.front();
    m_waiting.pop_front();
    std::optional<Listing> listing = m_seen.insert(path).second ? m_files.list(path) : std::nullopt;
    if (!listing) continue;
    --m_budget;
    const SurveyedFolder& folder =
        m_read.emplace_back(SurveyedFolder{path, std::move(*listing), m_next_area - 1});
    for (const FolderEntry& entry : folder.listing) {
      if (depth == m_depth || entry.kind != FileKind::folder || entry.is_link) continue;
      if (!m_is_worth_entering || m_is_worth_entering(folder, entry))
        m_waiting.emplace_back(join_path(path, entry.name), depth + 1);
    }
    return true;
  }
}

bool Survey::walk(const std::function<bool(const SurveyedFolder&)>& visit) {
  for (size_t i = 0; i < m_read.size() || read_next(); ++i) {
    if (visit(m_read[i])) return true;
  }
  return false;
}

}  // namespace stackmend
