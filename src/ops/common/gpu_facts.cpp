#include "ops/common/gpu_facts.h"

#include "base/error.h"
#include "base/format.h"
#include "diagnose/gpu/forward_compatibility.h"
#include "diagnose/gpu/gpu_check.h"
#include "knowledge/jetpacks.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/gpu/gpu_machine.h"

namespace stackmend {
namespace {

// Apple's GPU is judged from the platform, so to the rest it is no GPU.
bool means_no_gpu(const std::string& text) {
  return is_one_of(lower(text), {"none", "cpu", "mps", "apple"}) || lower(text).starts_with("apple m");
}

void read_given_driver(const Knowledge& tables, const std::string& text, GpuWhatIf& what_if) {
  const std::optional<Version> version = Version::parse(text);
  constexpr int k_oldest_branch = 100;
  if (version && version->part(0) >= k_oldest_branch) {
    what_if.driver = version;
  } else if (jetpack_of(tables, {.jetson = Jetson{version}}) != nullptr) {
    what_if.l4t = version;
  } else {
    throw FieldError(
        {RequestField::driver},
        compose(" takes the version of NVIDIA's driver, such as 570.86, or of a Jetson's L4T, such as 36.4, "
                "and `{}` is none{}",
                text, version ? "; the \"CUDA Version\" beside it in nvidia-smi is another number" : ""));
  }
}

GpuWhatIf read_gpu_what_if(const Knowledge& tables, const GpuOptions& options) {
  GpuWhatIf what_if;
  if (!options.gpus.empty()) what_if.gpus.emplace();
  for (const std::string& text : options.gpus) {
    if (!means_no_gpu(text)) what_if.gpus->push_back(described_gpu(tables, text));
  }
  if (options.driver) read_given_driver(tables, *options.driver, what_if);
  return what_if;
}

}  // namespace

GpuMachine read_gpu(const Machine& machine, const Knowledge& tables, const GpuOptions& options) {
  const GpuWhatIf what_if = read_gpu_what_if(tables, options);
  const std::vector<DisplayAdapter> adapters =
      machine.is_foreign ? std::vector<DisplayAdapter>() : display_adapters();
  GpuMachine gpu = probe_gpu_machine(machine, tables, {}, what_if, adapters);
  if (!what_if.is_complete() && !is_fully_known(gpu)) {
    const SmiAnswer smi = ask_nvidia_smi(machine, gpu.nvidia.size() + gpu.hidden_nvidia.size());
    if (smi.kind != SmiAnswer::Kind::not_installed)
      gpu = probe_gpu_machine(machine, tables, smi, what_if, adapters);
  }
  if (gpu.driver == GpuMachine::Driver::loaded && !gpu.nvidia.empty() && machine.os == Os::linux &&
      !gpu.is_wsl)
    apply_forward_compatibility(*make_loader(machine, {}), tables, gpu);
  return gpu;
}

bool gives_gpu_with_arm_cpu(const Knowledge& tables, const GpuOptions& options) {
  const GpuMachine given = with_given_gpu({}, tables, options);
  return !given.nvidia.empty() && comes_with_arm_cpu(tables, given.nvidia.front());
}

GpuMachine with_given_gpu(GpuMachine saved, const Knowledge& tables, const GpuOptions& options) {
  return with_what_if(std::move(saved), tables, read_gpu_what_if(tables, options));
}

GpuFacts gather_gpu_facts(const Machine& machine, const std::vector<Target>& targets,
                          const GpuOptions& options) {
  GpuFacts facts{.tables = knowledge()};
  facts.gpu = read_gpu(machine, facts.tables, options);
  for (const Target& target : targets) {
    facts.installs[target.path] = find_cuda_installs(machine, target.python ? &*target.python : nullptr);
  }
  return facts;
}

std::shared_future<GpuFacts> already_gathered(GpuFacts facts) {
  std::promise<GpuFacts> known;
  known.set_value(std::move(facts));
  return known.get_future();
}

std::future<void> read_tables_ahead() {
  return std::async([] { prepare_gpu_check(knowledge()); });
}

}  // namespace stackmend
