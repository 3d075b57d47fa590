#pragma once

#include "ops/ui.h"
#include "ops/verify/runner_diagnosis.h"

namespace stackmend::verify {

// Runs frameworks on the devices that they should have, and gathers the verdicts.
class Session {
 public:
  // Without `devices`, each framework gets those that the machine has or that it sees itself.
  Session(const TestedMachine& tested, Workbench& workbench, Strings devices, bool is_apple_silicon, Ui& ui)
      : m_tested(tested),
        m_workbench(workbench),
        m_asked(std::move(devices)),
        m_is_apple_silicon(is_apple_silicon),
        m_ui(ui) {}

  void verify(const Installation& installation);
  void add_finding(Finding finding);
  Verification finish();

 private:
  bool build(const Installation& installation);
  // Returns the other devices that the framework sees, or nothing if it does not even load.
  std::optional<Strings> run_on(const Installation& installation, const std::string& device, bool is_offered);
  RunRequest request_for(const Installation& installation, const std::string& device);
  void judge_run(const Installation& installation, const RunRequest& request, const RunnerOutcome& outcome,
                 DeviceRun run);
  void judge_absence(const Installation& installation, const RunRequest& request,
                     const RunnerOutcome& outcome, bool is_offered);

  bool should_have(const Installation& installation, const std::string& device) const;
  // Whether the machine's GPU is AMD's or Intel's, and is among a runner's devices.
  bool has_other_makers_gpu(const Strings& devices) const;
  std::optional<ComputeCapability> gpu_capability() const;
  Arithmetic arithmetic_on(const std::string& device) const;
  // Why this machine lacks the device.
  std::string absence_of(const std::string& device) const;
  // What the tables say of this framework and Apple's GPU.
  std::string apple_remark(const Installation& installation, const std::string& version) const;
  void not_tested(const std::string& name, const std::string& device, const std::string& why);

  struct Untested {
    Strings names;
    std::string device;
    std::string why;
  };

  const TestedMachine& m_tested;
  Workbench& m_workbench;
  Strings m_asked;
  bool m_is_apple_silicon;
  Ui& m_ui;
  Verification m_verification;
  std::vector<Untested> m_untested;
};

}  // namespace stackmend::verify
