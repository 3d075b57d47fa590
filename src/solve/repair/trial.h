#pragma once

#include "diagnose/advisor.h"
#include "solve/repair/overlay_install.h"

namespace stackmend::solve {

// What is done about one fault.
struct Move {
  Changes changes;
  std::vector<SetVariable> variables;
  // The new files cannot be seen beforehand. This fault is then taken to go, and the old files stay in view.
  const Cause* presumed_mended = nullptr;
};

// Adds a change that is made on top of `changes`, so that each package is still there once.
void merge_change(Changes& changes, PackageChange later);

class Trial;
using SharedTrial = std::shared_ptr<const Trial>;

// The environment as it would be after some moves, diagnosed.
class Trial {
 public:
  // As it is.
  Trial(const Machine& machine, const Target& target, const CheckOptions& options,
        const AvailableReleases& available);
  // One move further. Throws FetchError or ArchiveError.
  Trial(SharedTrial earlier, Move move);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  const AvailableReleases& available() const { return m_available; }
  const Machine& machine() const { return m_machine; }
  const PythonEnvironment& environment() const { return *m_targets.front().python; }
  const PackageIndex& packages() const { return *m_packages; }
  const Advisor& advisor() const { return *m_advisor; }
  const Trial* earlier() const { return m_earlier.get(); }
  const Move& move() const { return m_move; }

  const Report& report() const { return m_report; }
  // The root cause first.
  const Causes& errors() const { return m_errors; }
  bool has_error(const Cause& cause) const;

  // All moves as one, with each package and variable once, and removals first.
  Move net_move() const;

 private:
  void diagnose();
  bool is_presumed_mended(const Cause& cause) const;

  SharedTrial m_earlier;
  Move m_move;
  const CheckOptions& m_options;
  const AvailableReleases& m_available;
  OverlayView m_overlay;
  Machine m_machine;
  std::vector<Target> m_targets;
  std::optional<PackageIndex> m_packages;
  std::optional<Advisor> m_advisor;
  Report m_report;
  Causes m_errors;
};

}  // namespace stackmend::solve
