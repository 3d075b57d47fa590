#pragma once

#include "host/stop_request.h"
#include "ops/repair/repair_proof.h"
#include "probe/index/index_client.h"
#include "repair/repair_steps.h"

namespace stackmend {

// One repair whose plan may be exchanged until it is committed. Each plan starts from the environment as the
// task found it, so the journal never holds more than one entry for it, wherever a kill comes.
class OpenRepair {
 public:
  // `earlier` is a plan that this run has applied and committed already. The next one takes its place.
  OpenRepair(const RepairTask& task, const RepairSite& site, Journal& journal, const IndexClient& releases,
             const RepairPlan& earlier);

  // Throws RepairError, FetchError or FileError. The environment is then as before this call, or as at first.
  void install(const RepairPlan& plan);
  // Whether the last install() went through.
  bool holds_its_plan() const { return m_holds_its_plan; }
  // Whether any installer has run.
  bool has_begun() const { return m_has_begun; }

  // Fills in the plan and its packages.
  void commit(RepairOutcome& outcome);
  UndoResult roll_back();
  // The tools that would install it.
  std::vector<ChangedPackage> packages_of(const RepairPlan& plan) const;

 private:
  RepairSteps steps_for(const RepairPlan& plan) const;
  void clear();

  const RepairTask& m_task;
  const RepairSite& m_site;
  Journal& m_journal;
  const IndexClient& m_releases;
  std::optional<CondaTool> m_conda;
  std::optional<size_t> m_known_repairs;  // until the journal is locked
  bool m_follows_a_commit;

  RepairPlan m_plan;
  bool m_holds_its_plan = true;
  bool m_has_begun = false;
  UndoResult m_last_undo;
  std::optional<StopRequests> m_stop_requests;
  std::optional<Transaction> m_transaction;
};

}  // namespace stackmend
