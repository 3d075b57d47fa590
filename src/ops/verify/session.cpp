#include "ops/verify/session.h"

#include "base/encoding.h"
#include "base/format.h"
#include "diagnose/cause.h"
#include "diagnose/gpu/known_bad.h"
#include "ops/verify/runner_progress.h"
#include "solve/catalog.h"

namespace stackmend::verify {
namespace {

using Stage = Transcript::Stage;

// What is compiled for where no GPU is known.
constexpr ComputeCapability k_usual_gpu = {8, 0};
// TF32 and bfloat16 came with Ampere.
constexpr ComputeCapability k_first_with_tf32 = {8, 0};

bool is_too_old(const Installation& installation, const std::string& version) {
  const std::optional<Version> have = Version::parse(version),
                               oldest = Version::parse(installation.runner->text("oldest"));
  return have && oldest && have->release() < oldest->release();
}

std::string too_old_text(const Installation& installation, const std::string& version) {
  return compose("this is {}, and its runner needs {} or newer", version,
                 installation.runner->text("oldest"));
}

std::string_view maker_of_device(std::string_view device) {
  for (const Accelerator each : {Accelerator::rocm, Accelerator::xpu}) {
    if (key_of(each) == device) return maker_of(each);
  }
  return maker_of(Accelerator::cuda);
}

// Colours and progress bars are text.
std::string_view binary_line_of(std::string_view printed) {
  for (const std::string_view line : split_lines(printed)) {
    if (std::any_of(line.begin(), line.end(), [](char c) { return static_cast<unsigned char>(c) < '\a'; }))
      return line.substr(0, 40);
  }
  return "";
}

}  // namespace

void Session::verify(const Installation& installation) {
  const Table& runner = *installation.runner;
  const Strings& devices = runner.list("devices");
  for (const std::string& device : m_asked) {
    if (includes(devices, device)) continue;
    const std::string remark = device == "mps" ? apple_remark(installation, installation.version) : "";
    not_tested(installation.name(), device, remark.empty() ? "it has no such device" : remark);
  }
  Strings wanted = devices;
  std::erase_if(wanted,
                [&](const std::string& device) { return !m_asked.empty() && !includes(m_asked, device); });
  if (wanted.empty() || !build(installation)) return;

  Strings offers;
  for (const std::string& device : wanted) {
    const bool is_offered = includes(offers, device);
    // One that has no other device must at least load, and one that compiles can do that anywhere.
    const bool is_its_only_chance =
        device == "cuda" && !includes(devices, "cpu") && !has_other_makers_gpu(devices);
    if (!m_asked.empty() || is_offered || should_have(installation, device) || is_its_only_chance ||
        runner.flag("compiles")) {
      const std::optional<Strings> seen = run_on(installation, device, is_offered);
      if (!seen) return;
      offers.insert(offers.end(), seen->begin(), seen->end());
    } else if (device == "cuda" && !has_other_makers_gpu(devices)) {
      not_tested(installation.name(), device, absence_of(device));
    }
  }
}

bool Session::build(const Installation& installation) {
  if (is_too_old(installation, installation.version)) {
    not_tested(installation.name(), "", too_old_text(installation, installation.version));
    return false;
  }
  if (installation.build.empty()) return true;
  const RunnerProgress progress(m_ui, installation.name());
  progress.show("compiling its runner");
  const ChildResult built = m_workbench.build(installation);
  const bool is_toolkit = installation.runner->flag("compiles");
  if (is_toolkit) {
    const std::string& last = installation.build.back();
    const std::string name = last.starts_with("-arch=") ? compose("compile and link for {}", after(last, "="))
                                                        : "compile and link";
    m_verification.runs.push_back(
        {installation.name(), installation.version, "cpu", "", true, {{name, built.end.succeeded()}}});
  }
  if (built.end.succeeded()) return true;
  // Each release of the binding follows another libtorch, and its signatures change with that.
  if (built.errors.starts_with("File \"ocaml_runner.ml\", line") &&
      contains(before(built.errors, "\n"), "characters") && !contains(built.errors, ".cmi")) {
    not_tested(installation.name(), "",
               "its interface is not that of v0.16 and v0.17, which the runner is written for");
    return false;
  }
  for (Finding& finding : RunnerDiagnosis(m_tested, m_workbench, installation).of_build(built)) {
    if (installation.is_incidental) finding.severity = Severity::warning;
    add_finding(std::move(finding));
  }
  not_tested(installation.name(), "", "its runner could not be built");
  return false;
}

RunRequest Session::request_for(const Installation& installation, const std::string& device) {
  const ComputeCapability target = gpu_capability().value_or(k_usual_gpu);
  RunRequest request{device, compose("sm_{}{}", target.major, target.minor)};
  for (const Task& task : m_workbench.tasks()) {
    const bool gpu_lacks_type =
        device == "cuda" && includes(task.types(), "bfloat16") && !(gpu_capability() >= k_first_with_tf32);
    if (can_run(*installation.runner, task) && !gpu_lacks_type) {
      request.tasks.push_back(&task);
    } else if (task.name.starts_with("mnist")) {
      not_tested(installation.name(), "", task.name + " needs gradients, which it does not have");
    }
  }
  return request;
}

std::optional<Strings> Session::run_on(const Installation& installation, const std::string& device,
                                       bool is_offered) {
  RunRequest request = request_for(installation, device);
  RunnerProgress progress(m_ui, compose("{} on {}", installation.name(), device));
  request.on_progress = [&](const Transcript& transcript) { progress.follow(request.tasks, transcript); };
  const RunnerOutcome outcome = m_workbench.run(installation, request);
  const Transcript& said = outcome.transcript;
  const DeviceRun run{installation.name(), said.version.empty() ? installation.version : said.version,
                      device};
  if (is_too_old(installation, run.version)) {
    not_tested(run.framework, "", too_old_text(installation, run.version));
    return std::nullopt;
  }
  if (!said.compiled_for.empty())
    m_verification.runs.push_back(
        {run.framework, run.version, "cpu", "", true, {{"compile for " + said.compiled_for, true}}});
  if (said.stage == Stage::opened) judge_run(installation, request, outcome, run);
  if (said.stage == Stage::unbuilt || said.stage == Stage::unreachable)
    judge_absence(installation, request, outcome, is_offered);

  if (!said.has_ended || !outcome.end.succeeded() || !said.garbled.empty()) {
    for (Finding& finding : RunnerDiagnosis(m_tested, m_workbench, installation).of_end(request, outcome))
      add_finding(std::move(finding));
    const size_t left = request.tasks.size() - said.tasks.size();
    if (left > 0)
      not_tested(run.framework, device,
                 compose("its runner ended with {} still to do", count_of(left, "check")));
  } else if (const std::string_view garbage = binary_line_of(outcome.printed); !garbage.empty()) {
    add_finding(
        {.code = Code::harmless_message,
         .severity = Severity::note,
         .subject = run.framework,
         .summary = compose("{} prints garbage beside its results: {}", run.title(), printable(garbage))});
  }
  return said.stage == Stage::starting ? std::nullopt : std::optional(said.offers);
}

void Session::judge_run(const Installation& installation, const RunRequest& request,
                        const RunnerOutcome& outcome, DeviceRun run) {
  run.device_name = outcome.transcript.device_text;

  Judgement judgement = judge(request.tasks, outcome.transcript, arithmetic_on(run.device), run);
  const KnownBadRow* known_bad = known_bad_row(m_tested.facts.tables, run.framework, run.version);
  for (WrongResult& fault : judgement.faults) {
    Finding finding = RunnerDiagnosis(m_tested, m_workbench, installation).of_operation(std::move(fault));
    if (known_bad != nullptr && contains_word(known_bad->defect, finding.subject)) {
      const Finding release = known_bad_finding(*known_bad, run.version, "");
      finding.effect = release.summary;
      finding.remedies = release.remedies;
    } else if (finding.remedies.empty()) {
      finding.remedies.push_back(
          {compose("reinstall {}, or change to another version of it", run.framework)});
    }
    add_finding(std::move(finding));
  }
  if (!judgement.untested.empty())
    not_tested(run.framework, run.device, "it lacks " + list_some(judgement.untested, 8));
  m_verification.runs.push_back(std::move(run));
}

void Session::judge_absence(const Installation& installation, const RunRequest& request,
                            const RunnerOutcome& outcome, bool is_offered) {
  const std::string& device = request.device;
  const Transcript& said = outcome.transcript;
  const bool is_unbuilt = said.stage == Stage::unbuilt;
  const bool is_there = is_offered || should_have(installation, device);
  Strings reasons;
  if (!is_there) reasons.push_back(absence_of(device));
  if (is_unbuilt || is_there) reasons.emplace_back(before(said.device_text, "\n"));
  if (const std::string remark = device == "mps" ? apple_remark(installation, said.version) : "";
      !remark.empty())
    reasons.push_back(remark);
  not_tested(installation.name(), device, join(reasons, "; "));
  if (!is_there || (is_unbuilt && (device == "cpu" || installation.runner->flag("compiles")))) return;
  if (!is_unbuilt) {
    for (Finding& finding : RunnerDiagnosis(m_tested, m_workbench, installation).of_device(request, outcome))
      add_finding(std::move(finding));
    return;
  }
  // Many choose the CPU build on purpose. Asking for the device shows that this user did not.
  add_finding(
      {.code = Code::cpu_only_build,
       .severity = m_asked.empty() ? Severity::warning : Severity::error,
       .subject = installation.name(),
       .summary = compose("{} runs on the CPU only, and cannot use {}: {}", installation.name(),
                          device == "mps" ? "Apple's GPU" : compose("the {} GPU", maker_of_device(device)),
                          said.device_text)});
}

bool Session::should_have(const Installation& installation, const std::string& device) const {
  const GpuMachine& gpu = m_tested.facts.gpu;
  if (device == "rocm") return gpu.main_accelerator() == Accelerator::rocm;
  if (device == "xpu") return gpu.main_accelerator() == Accelerator::xpu;
  if (device != "cuda") return device == "cpu" || m_is_apple_silicon;
  // To a compiler, --gpu only names what to compile for.
  return !gpu.nvidia.empty() && !(gpu.is_given && installation.runner->flag("compiles"));
}

bool Session::has_other_makers_gpu(const Strings& devices) const {
  const std::optional<Accelerator> accelerator = m_tested.facts.gpu.main_accelerator();
  return accelerator && accelerator != Accelerator::cuda && includes(devices, key_of(*accelerator));
}

std::optional<ComputeCapability> Session::gpu_capability() const {
  const std::vector<NvidiaGpu>& gpus = m_tested.facts.gpu.nvidia;
  return gpus.empty() ? std::nullopt : gpus.front().capability;
}

Arithmetic Session::arithmetic_on(const std::string& device) const {
  if (device == "cpu") return Arithmetic::cpu;
  // AMD's and Intel's GPUs for data centres have such a format too.
  const bool has_tf32 =
      is_one_of(device, {"rocm", "xpu"}) ||
      (device == "cuda" && gpu_capability().value_or(k_first_with_tf32) >= k_first_with_tf32);
  return has_tf32 ? Arithmetic::tf32 : Arithmetic::gpu;
}

std::string Session::absence_of(const std::string& device) const {
  if (device == "mps") return "this machine has no Apple GPU (MPS), which needs macOS on Apple silicon";
  const AmdGpus& amd = m_tested.facts.gpu.amd;
  if (device == "rocm" && amd.visible.empty() && !amd.hidden.empty())
    return amd.hidden_by + " hides every GPU";
  if (device != "cuda") return compose("no {} GPU was found", maker_of_device(device));
  return m_tested.facts.gpu.hidden_nvidia.empty() ? "no NVIDIA GPU was found"
                                                  : "CUDA_VISIBLE_DEVICES hides every GPU";
}

std::string Session::apple_remark(const Installation& installation, const std::string& version) const {
  const std::string& name =
      installation.runner->text(installation.runner->has("apple_gpu") ? "apple_gpu" : "name");
  const std::optional<Version> release = Version::parse(version.empty() ? installation.version : version);
  for (const AppleGpuRow* row : m_tested.facts.tables.rows_named<AppleGpuRow>(name)) {
    if (!row->versions.empty() && !(release && is_in_range(row->versions, release->without_local())))
      continue;
    return !row->lacks.empty() ? row->lacks
                               : compose("its build for Apple silicon has it from macOS {} on", row->macos);
  }
  return "";
}

void Session::not_tested(const std::string& name, const std::string& device, const std::string& why) {
  for (Untested& each : m_untested) {
    if (each.device == device && each.why == why) return add_once(each.names, name);
  }
  m_untested.push_back({{name}, device, why});
}

// One broken library fails every framework that loads it.
void Session::add_finding(Finding finding) {
  std::vector<Finding>& findings = m_verification.report.findings;
  const bool is_traced = !finding.fault.key.empty() || finding.fault.source == Fault::Source::log;
  // Of its own findings about one framework, such as two wrong results, verify drops only a repeated line.
  const auto repeats = [&](const Finding& each) {
    return is_same_fault(each, finding) && (is_traced || each.summary == finding.summary);
  };
  if (std::ranges::none_of(findings, repeats)) findings.push_back(std::move(finding));
}

Verification Session::finish() {
  Report& report = m_verification.report;
  report.command = "verify";
  put_gravest_first(report.findings);
  for (const Untested& each : m_untested)
    report.unknown.push_back({join(each.names, ", ") + (each.device.empty() ? "" : " on " + each.device),
                              "not tested: " + each.why});
  const auto has_computed = [](const DeviceRun& run) { return !run.only_compiled; };
  if (std::none_of(m_verification.runs.begin(), m_verification.runs.end(), has_computed))
    report.verdict = m_verification.runs.empty() ? "nothing was tested" : "nothing was computed";
  return std::move(m_verification);
}

}  // namespace stackmend::verify
