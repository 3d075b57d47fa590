#pragma once

#include <deque>
#include <set>

#include "adjust/invocation.h"
#include "base/file_view.h"

namespace stackmend::adjust {

struct SurveyedFolder {
  std::string path;
  Listing listing;
  size_t area = 0;  // counts the areas in the order in which they are searched

  bool has_file(std::string_view name) const;
};

// The folders in which a dependency may lie, the likeliest first: the project, the environment and what
// the variables name, the system's own, the project's neighbours, other installations, and the home folder.
// Each area has a budget, and nothing is read before it is asked for.
class Survey {
 public:
  static constexpr size_t k_project_area = 0;

  // With a `python_prefix`, the packages of other Pythons are left out.
  Survey(const FileView& files, const Invocation& invocation, std::string python_prefix);

  // Until `visit` returns true, which is then the result.
  bool walk(const std::function<bool(const SurveyedFolder&)>& visit);

 private:
  bool read_next();
  bool is_worth_entering(const SurveyedFolder& folder, const FolderEntry& entry) const;

  const FileView& m_files;
  std::string m_python_prefix;
  std::vector<Strings> m_areas;
  size_t m_next_area = 0;
  size_t m_budget = 0;
  std::deque<std::pair<std::string, size_t>> m_waiting;  // with their depth
  std::set<std::string> m_seen;
  std::deque<SurveyedFolder> m_read;
};

}  // namespace stackmend::adjust
