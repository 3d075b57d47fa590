#include "adjust/survey.h"

#include "adjust/tools.h"
#include "base/path.h"
#include "knowledge/patterns.h"

namespace stackmend::adjust {
namespace {

constexpr size_t k_folders_of_an_area = 6000;
constexpr size_t k_survey_depth = 8;

// Everybody's folders: what lies in them is not the user's choice.
bool is_common_ground(const std::string& folder) {
  return includes(knowledge().list("common_ground"), folder);
}

Strings named_folders(const Invocation& invocation) {
  Strings folders;
  for (const auto& [name, value] : invocation.variables) {
    if (!matches_any(knowledge().list("folder_variables"), name)) continue;
    for (const std::string& entry : folders_of(value)) {
      const bool is_part = is_one_of(file_name(entry), {"bin", "sbin", "lib", "lib64", "include"});
      const std::string folder(is_part ? parent_path(entry) : entry);
      if (!is_one_of(folder, {"/usr", "/usr/local"}) && folder != invocation.variable("HOME"))
        add_once(folders, folder);
    }
  }
  return folders;
}

}  // namespace

bool SurveyedFolder::has_file(std::string_view name) const {
  const FolderEntry* entry = find_entry(listing, name);
  return entry != nullptr && entry->kind == FileKind::file;
}

Survey::Survey(const FileView& files, const Invocation& invocation, std::string python_prefix)
    : m_files(files), m_python_prefix(std::move(python_prefix)) {
  Strings environment;
  if (!is_one_of(m_python_prefix, {"", "/usr", "/usr/local"})) environment.push_back(m_python_prefix);
  m_areas = {{invocation.folder}, environment, named_folders(invocation)};
  const std::string home = invocation.variable("HOME");
  const std::string parent(invocation.folder == home ? "" : parent_path(invocation.folder));
  for (const std::string& pattern : knowledge().list("system_folders"))
    m_areas.push_back(files.glob(pattern));
  m_areas.push_back({parent});
  for (const std::string& folder : knowledge().list("installation_folders")) m_areas.push_back({folder});
  m_areas.push_back({std::string(parent == home ? "" : parent_path(parent))});
  m_areas.push_back({home});
}

bool Survey::is_worth_entering(const SurveyedFolder& folder, const FolderEntry& entry) const {
  if (entry.kind != FileKind::folder || entry.is_link || contains(entry.name, ":")) return false;
  if (entry.name.starts_with('.')) return includes(knowledge().list("hidden_folders"), entry.name);
  if (includes(knowledge().list("barren_folders"), entry.name)) return false;
  const std::string_view name = file_name(folder.path);
  if (matches_glob("python[23]*", name) && !contains(folder.path, "/include/")) {
    return entry.name.ends_with("-packages") &&
           (m_python_prefix.empty() || is_inside(folder.path, m_python_prefix));
  }
  const bool is_package = parent_path(folder.path).ends_with("-packages");
  return !is_package || name == "nvidia" || includes(knowledge().list("package_folders"), entry.name);
}

bool Survey::read_next() {
  while (true) {
    while (m_waiting.empty() || m_budget == 0) {
      if (m_next_area == m_areas.size()) return false;
      m_waiting.clear();
      for (const std::string& root : m_areas[m_next_area]) {
        if (root.starts_with('/') && !contains(root, ":") && !is_common_ground(root))
          m_waiting.emplace_back(root, 0);
      }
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
      if (depth < k_survey_depth && is_worth_entering(folder, entry))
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

}  // namespace stackmend::adjust
