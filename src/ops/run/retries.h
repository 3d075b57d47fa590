#pragma once

#include "adjust/launch.h"
#include "host/standard_input.h"
#include "ops/run/build_inquiries.h"
#include "ops/run/observed_run.h"

namespace stackmend {

// The steps that change packages. The loop knows each state of the environment only by its number; 0 is the
// first.
class PackageSteps {
 public:
  struct Step {
    size_t state = 0;
    std::string summary;
    Finding fault;
    std::vector<SetVariable> variables;
    bool is_guess = false;
  };

  virtual ~PackageSteps() = default;

  // For the failure of `run` in that state, and none twice.
  virtual std::optional<Step> propose(size_t state, const ObservedRun& run) = 0;
  // Answers why the environment cannot be brought into that state.
  virtual std::optional<std::string> enter(size_t state) = 0;
  // Whether a run in the state that a step led to ends otherwise than those before it.
  virtual bool gets_further(size_t state, const ObservedRun& run) = 0;
  // Whether the step that led to the state may itself be why the command fails there.
  virtual bool may_be_at_fault(size_t state) const = 0;
};

// Runs a command, and again with one more fix for as long as it fails and there is one. A fix that gets it
// further is kept. `run --fix` changes only the command's surroundings, and `fix` adds PackageSteps.
class RetryLoop {
 public:
  // The first is the user's own command, and each later one has one more fix that helped.
  struct Stage {
    adjust::Invocation invocation;
    size_t packages = 0;  // the state of the environment
    adjust::Launch launch;
    ObservedRun run;
    std::string goal;  // empty for a change of packages
    size_t attempt = 0;
  };

  enum class End {
    passed,
    no_more_fixes,
    hindered,     // there may be a fix, and it was not tried
    unsteady,     // the same run passed when it was repeated
    out_of_time,  // the last run did not end
    stopped,
  };

  // `packages` may be null.
  RetryLoop(const RunRequest& request, const Machine& machine, Ui& ui, PackageSteps* packages);

  End run();
  // The stage before the last becomes the furthest.
  void take_back_last_stage();
  // The furthest stage's command, in the environment as it is now.
  ObservedRun run_again();
  // Why the command cannot be run once more.
  std::optional<std::string> obstacle_to_run() const;

  const std::vector<Stage>& stages() const { return m_stages; }
  const ChildEnd& last_end() const { return m_last_end; }
  size_t runs() const { return m_runs; }
  RetryOutcome outcome() const;

 private:
  struct Fix;

  Machine machine_with(const adjust::Variables& variables, const std::string& directory) const;
  Stage stage_of(adjust::Invocation invocation, size_t packages);
  std::optional<Fix> fix_for(const Stage& stage, const std::set<std::string>& excluded);
  std::optional<Fix> next_fix(size_t& base);
  std::optional<End> end_of(const ObservedRun& run) const;
  std::optional<End> try_next();
  std::optional<End> try_fix(size_t base, const Fix& fix);
  std::optional<std::string> obstacle_to_retry() const;
  bool is_agreed(const Fix& fix) const;

  const RunRequest& m_request;
  const RetryOptions& m_options;
  const Machine& m_machine;
  Ui& m_ui;
  PackageSteps* m_packages;
  const BuildInquiries m_inquiries;
  const std::string m_store;

  RepeatedInput m_input;
  bool m_was_asked_to_stop = false;
  bool m_has_repeated_a_failure = false;
  std::vector<Stage> m_stages;
  std::set<std::string> m_tried;
  ChildEnd m_last_end;
  size_t m_runs = 0;
  RetryOutcome m_outcome;
};

}  // namespace stackmend
