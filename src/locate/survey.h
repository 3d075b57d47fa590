#pragma once

#include <deque>
#include <set>

#include "model/machine.h"

namespace stackmend {

struct SurveyedDirectory {
  std::string path;
  Listing listing;
  size_t area = 0;  // counts the areas in the order in which they are searched

  bool has_file(std::string_view name) const;
};

// A walk through directory trees, breadth first so that a huge tree cannot use up the budget of the others.
// Each area has a budget of its own, and nothing is read before it is asked for.
class Survey {
 public:
  using Filter = std::function<bool(const SurveyedDirectory& parent, const DirectoryEntry& entry)>;
  static constexpr size_t k_project_area = 0;

  Survey(const FileView& files, std::vector<Strings> areas, size_t depth, Filter is_worth_entering = nullptr)
      : m_files(files),
        m_areas(std::move(areas)),
        m_depth(depth),
        m_is_worth_entering(std::move(is_worth_entering)) {}

  // Where a build's dependency may lie, the likeliest first: the project, the environment and what the
  // variables name, the system's own, the project's neighbours, other installations, and the home directory.
  // With a `python_prefix`, the packages of other Pythons are left out.
  static Survey for_build(const Machine& machine, const std::string& python_prefix);

  // Until `visit` returns true, which is then the result.
  bool walk(const std::function<bool(const SurveyedDirectory&)>& visit);
  // Whether no budget has run out so far.
  bool is_complete() const { return m_is_complete; }

 private:
  bool read_next();

  const FileView& m_files;
  std::vector<Strings> m_areas;
  size_t m_depth;
  Filter m_is_worth_entering;
  bool m_is_complete = true;
  size_t m_next_area = 0;
  size_t m_budget = 0;
  std::deque<std::pair<std::string, size_t>> m_waiting;  // with their depth
  std::set<std::string> m_seen;
  std::deque<SurveyedDirectory> m_read;
};

}  // namespace stackmend
