#include "ops/common/gpu_facts.h"

#include "base/error.h"
#include "base/format.h"
#include "diagnose/gpu/gpu_check.h"
#include "knowledge/gpu_names.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/gpu/gpu_machine.h"

namespace stackmend {
namespace {

// Apple's GPU is judged from the platform, so to the rest it is no GPU.
bool means_no_nvidia_gpu(const std::string& text) {
  return is_one_of(lower(text), {"none", "cpu", "mps", "apple"}) || lower(text).starts_with("apple m");
}

bool is_of_another_maker(const std::string& text) {
  const std::string name = lower(text);
  return std::ranges::any_of(Strings{"amd", "radeon", "instinct", "intel", "arc", "iris", "rx"},
                             [&](const std::string& word) { return contains_word(name, word); });
}

Version driver_version(const std::string& text) {
  const std::optional<Version> version = Version::parse(text);
  constexpr int k_oldest_branch = 100;
  if (version && version->part(0) >= k_oldest_branch) return *version;
  throw FieldError(
      {RequestField::driver},
      compose(" takes the driver's version, such as 570.86, and `{}` is none{}", text,
              version ? "; the \"CUDA Version\" beside it in nvidia-smi is another number" : ""));
}

GpuWhatIf read_gpu_what_if(const Knowledge& tables, const GpuOptions& options) {
  GpuWhatIf what_if;
  if (!options.gpus.empty()) what_if.nvidia.emplace();
  for (const std::string& text : options.gpus) {
    if (is_of_another_maker(text)) {
      what_if.others.push_back(text);
    } else if (!means_no_nvidia_gpu(text)) {
      what_if.nvidia->push_back(described_nvidia_gpu(tables, text));
    }
  }
  if (options.driver) what_if.driver = driver_version(*options.driver);
  return what_if;
}

}  // namespace

GpuMachine read_gpu(const Machine& machine, const Knowledge& tables, const GpuOptions& options) {
  const GpuWhatIf what_if = read_gpu_what_if(tables, options);
  const std::vector<DisplayAdapter> adapters =
      machine.is_foreign ? std::vector<DisplayAdapter>() : display_adapters();
  GpuMachine gpu = probe_gpu_machine(machine, tables, {}, what_if, adapters);
  if (what_if.is_complete() || is_fully_known(gpu)) return gpu;
  const SmiAnswer smi = ask_nvidia_smi(machine);
  return smi.kind == SmiAnswer::Kind::not_installed
             ? gpu
             : probe_gpu_machine(machine, tables, smi, what_if, adapters);
}

GpuMachine with_given_gpu(GpuMachine saved, const Knowledge& tables, const GpuOptions& options) {
  return with_what_if(std::move(saved), read_gpu_what_if(tables, options));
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
