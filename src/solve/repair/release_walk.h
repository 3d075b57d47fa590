#pragma once

#include <deque>

#include "solve/repair/candidates.h"
#include "solve/repair/leads.h"
#include "solve/repair/need_screen.h"

namespace stackmend::solve {

// Goes through the releases of one lead, the nearest first, and stops at each that passes its screen.
class ReleaseWalk {
 public:
  enum class Scope {
    wheels_alone,   // that leave every other package as it is
    sources_alone,  // the same among the releases that have no wheel
    with_others,    // that other packages would have to follow
  };

  ReleaseWalk(const Lead& lead, Scope scope, const Cause& fault, const Trial& trial,
              const NeedScreen& screen);

  // The screen may have learned more since the last call. Nothing at the end.
  std::optional<Changes> next();

 private:
  bool is_in_direction(const Version& version) const;
  bool is_accepted(const std::string& version) const;
  bool may_be_in_scope(const Offer& offer) const;
  void list_wheels();
  void list_conda_versions();
  std::string reason() const;
  std::optional<Changes> look_at(const Offer& offer) const;
  std::optional<Changes> look_at_conda(const Offer& offer) const;
  std::optional<size_t> find_edge(bool among_newer) const;
  void leap();
  void look_ahead();

  const Lead& m_lead;
  Scope m_scope;
  const Cause& m_fault;
  const Trial& m_trial;
  const NeedScreen& m_screen;
  const Package* m_conda;
  std::vector<Bound> m_bounds;
  std::deque<Offer> m_unseen;
  size_t m_seen = 0;
  std::deque<Offer> m_passed;
};

}  // namespace stackmend::solve
