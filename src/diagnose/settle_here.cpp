#include "diagnose/settle_here.h"

#include "base/format.h"

namespace stackmend {
namespace {

struct UnseenGpu {
  std::string summary;
  Remedy remedy;
};

// Nothing if the machine has a GPU and a driver, or cannot tell.
std::optional<UnseenGpu> why_no_gpu_is_seen(const GpuMachine& gpu, const Machine& machine) {
  if (gpu.nvidia.empty() && !gpu.hidden_nvidia.empty()) {
    return UnseenGpu{
        compose("CUDA_VISIBLE_DEVICES=\"{}\" hides every GPU", machine.variable("CUDA_VISIBLE_DEVICES")),
        {.summary = "unset it", .actions = {SetVariable{"CUDA_VISIBLE_DEVICES"}}}};
  }
  if (gpu.driver != GpuMachine::Driver::absent) return std::nullopt;
  if (!gpu.nvidia.empty()) {
    return UnseenGpu{
        compose("no NVIDIA driver is loaded for {}", gpu.nvidia.front().label()),
        {gpu.is_container ? "install the driver on the host, and start the container with --gpus all"
                          : "install NVIDIA's driver, and reboot"}};
  }
  if (gpu.is_container || gpu.is_wsl) {
    return UnseenGpu{
        "the program asks for an NVIDIA GPU, and neither one nor its driver is visible here",
        {gpu.is_wsl ? "install NVIDIA's driver in Windows; without such a GPU, choose the CPU"
                    : "start the container with --gpus all; without such a GPU, choose the CPU"}};
  }
  return UnseenGpu{
      "the program asks for an NVIDIA GPU, and this machine has none",
      {"choose the CPU in the program, or a build for the GPU that is here; `stackmend plan` names it"}};
}

bool repeats_our_own_work(const Remedy& question) {
  const Strings& words = std::get<ManualCommand>(question.actions.front()).arguments;
  return words.front() == "stackmend" && (includes(words, "check") || includes(words, "--env"));
}

}  // namespace

void settle_here(LogDiagnosis& diagnosis, const Machine& machine, const std::shared_future<GpuFacts>& gpu) {
  for (LogFinding& fault : diagnosis.findings) {
    Finding& finding = fault.finding;
    const bool is_open = !fault.candidates.empty();
    const bool lacks_driver = finding.code == Code::driver_missing && finding.severity == Severity::error;
    std::optional<UnseenGpu> unseen;
    if (fault.look == "gpu" && (is_open || lacks_driver)) unseen = why_no_gpu_is_seen(gpu.get().gpu, machine);
    if (unseen) {
      fault.drop_candidates();
      finding.code = Code::driver_missing;
      finding.confidence = Confidence::proven;
      finding.summary = std::move(unseen->summary);
      finding.remedies = {std::move(unseen->remedy)};
      // What the files lack is beside the point now.
      std::erase_if(diagnosis.unknown, [&](const Unknown& each) { return each.what == finding.subject; });
    } else if (is_open && repeats_our_own_work(finding.remedies.front())) {
      finding.remedies.erase(finding.remedies.begin());
      fault.candidates.clear();
    } else if (is_open) {
      finding.remedies.front().summary = "the output leaves the cause open; this command settles it";
    }
  }
}

}  // namespace stackmend
