#include <nlohmann/json.hpp>

#include "report/json_report.h"
#include "report/verify_report.h"

namespace stackmend {

std::string render_verification_json(const Verification& verification) {
  nlohmann::ordered_json json = report_json(verification.report);
  json["checks"] = json["speeds"] = nlohmann::ordered_json::array();
  for (const DeviceRun& run : verification.runs) {
    const auto add = [&](const std::string& name, bool passed) -> nlohmann::ordered_json& {
      json["checks"].push_back(
          {{"name", name}, {"framework", run.framework}, {"device", run.device}, {"passed", passed}});
      return json["checks"].back();
    };
    for (const VerifiedCheck& check : run.checks) add(check.name, check.passed);
    if (const std::optional<TrainingRun>& training = run.training) {
      nlohmann::ordered_json& entry = add(training->name, training->passed);
      entry["loss"] = entry["accuracy"] = nullptr;
      if (!training->losses.empty()) entry["loss"] = training->losses.back();
      if (training->accuracy) entry["accuracy"] = *training->accuracy;
      entry["steps"] = training->losses.size();
      if (training->steps_per_second) entry["steps_per_second"] = *training->steps_per_second;
    }
    if (run.gigaflops)
      json["speeds"].push_back(
          {{"framework", run.framework}, {"device", run.device}, {"gigaflops", *run.gigaflops}});
  }
  return json_text(json);
}

}  // namespace stackmend
