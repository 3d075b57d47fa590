// As ROCm's runtime finds its GPUs: ROCm/ROCR-Runtime:libhsakmt/src/topology.c.
#include "probe/gpu/amd_gpus.h"

#include <cstdlib>
#include <utility>

#include "base/format.h"
#include "base/path.h"
#include "knowledge/amd_targets.h"
#include "knowledge/gpu_names.h"

namespace stackmend {
namespace {

constexpr int k_sramecc_bit = 26;

// The file has a name and a decimal number on each line.
unsigned long long node_property(std::string_view properties, std::string_view name) {
  for (const std::string_view line : split_lines(properties)) {
    if (before(line, " ") == name) return std::strtoull(std::string(after(line, " ")).c_str(), nullptr, 10);
  }
  return 0;
}

AmdGpu unlisted_amd_gpu(std::string_view name, std::string_view id) {
  return {.name = name.empty() ? compose("AMD GPU [1002:{}]", id) : std::string(name), .is_incidental = true};
}

AmdGpu gpu_of_node(const Machine& machine, const Knowledge& tables, std::string_view properties) {
  const std::string id = compose("{:04x}", node_property(properties, "device_id"));
  AmdGpu gpu = amd_gpu_with_id(tables, id).value_or(unlisted_amd_gpu("", id));
  // Old kernels do not give it.
  const auto version = static_cast<long long>(node_property(properties, "gfx_target_version") % 1000000);
  const std::optional<AmdTarget> target =
      AmdTarget::with_version(version / 10000, version / 100 % 100, version % 100);
  if (target && target != gpu.target) gpu = amd_gpu_of(tables, unlisted_amd_gpu("", id).name, *target);
  if (gpu.target && is_listed_for_rocm(tables, &RocmRow::with_sramecc, gpu.target->processor) &&
      contains(properties, "capability "))
    gpu.target->sramecc = (node_property(properties, "capability") >> k_sramecc_bit & 1) != 0;
  // Unless it is asked for, the kernel's settings decide.
  if (gpu.target && is_listed_for_rocm(tables, &RocmRow::with_xnack, gpu.target->processor) &&
      is_one_of(machine.variable("HSA_XNACK"), {"0", "1"}))
    gpu.target->xnack = machine.variable("HSA_XNACK") == "1";
  if (const unsigned long long unique = node_property(properties, "unique_id"))
    gpu.uuid = compose("GPU-{:016x}", unique);
  gpu.blocked = blocked_device(machine.files, "/dev/kfd");
  if (const unsigned long long minor = node_property(properties, "drm_render_minor"); minor && !gpu.blocked)
    gpu.blocked = blocked_device(machine.files, compose("/dev/dri/renderD{}", minor));
  return gpu;
}

std::vector<AmdGpu> gpus_of_topology(const Machine& machine, const Knowledge& tables) {
  Strings paths = machine.files.glob("/sys/devices/virtual/kfd/kfd/topology/nodes/*/properties");
  if (paths.empty()) paths = machine.files.glob("/sys/class/kfd/kfd/topology/nodes/*/properties");
  std::vector<AmdGpu> gpus;
  for (const std::string& path : paths) {
    // A CPU has no SIMD units. The node of a GPU that a container was not given cannot be read.
    const std::string properties = machine.files.read(path).value_or("");
    if (node_property(properties, "simd_count") == 0) continue;
    gpus.push_back(gpu_of_node(machine, tables, properties));
    gpus.back().node = parse_number(file_name(parent_path(path))).value_or(-1);
  }
  std::ranges::sort(gpus, {}, &AmdGpu::node);
  // The runtime passes over a GPU whose device file is absent, which is how a container gets only some.
  const auto is_absent = [](const AmdGpu& gpu) { return gpu.blocked && gpu.blocked->is_absent; };
  if (!std::ranges::all_of(gpus, is_absent)) std::erase_if(gpus, is_absent);
  return gpus;
}

// The list ends at its first entry that names no GPU.
void keep_listed_gpus(const Machine& machine, const std::string& variable, AmdGpus& amd) {
  const std::string list = machine.variable(variable);
  std::vector<size_t> chosen;
  for (const std::string_view entry : split(list, ',')) {
    const std::string name = lower(trim(entry));
    const bool is_uuid = name.starts_with("gpu-");
    // Which GPU an unread UUID belongs to cannot be told.
    const auto lacks_uuid = [](const AmdGpu& gpu) { return gpu.uuid.empty(); };
    if (is_uuid && std::ranges::any_of(amd.visible, lacks_uuid)) return;
    size_t index = 0;
    const auto is_named = [&](const AmdGpu& gpu) {
      return is_uuid ? lower(gpu.uuid).starts_with(name) : name == std::to_string(index);
    };
    while (index < amd.visible.size() && !is_named(amd.visible[index])) ++index;
    if (index == amd.visible.size()) break;
    add_once(chosen, index);
  }
  const std::vector<AmdGpu> all = std::exchange(amd.visible, {});
  for (const size_t index : chosen) amd.visible.push_back(all[index]);
  for (size_t index = 0; index < all.size(); ++index) {
    if (includes(chosen, index)) continue;
    amd.hidden.push_back(all[index]);
    amd.hidden_by = variable;
  }
}

// The lower runtime filters first. HIP then numbers what is left, and ignores an empty list.
void apply_amd_visibility(const Machine& machine, AmdGpus& amd) {
  if (machine.variables.contains("ROCR_VISIBLE_DEVICES"))
    keep_listed_gpus(machine, "ROCR_VISIBLE_DEVICES", amd);
  for (const char* variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (!machine.variable(variable).empty()) return keep_listed_gpus(machine, variable, amd);
  }
}

}  // namespace

std::map<std::string, std::string> amd_overrides(const Machine& machine) {
  std::map<std::string, std::string> overrides;
  for (const auto& [name, value] : machine.variables) {
    if (name.starts_with(AmdGpus::k_override)) overrides[name] = value;
  }
  return overrides;
}

AmdGpus probe_amd_gpus(const Machine& machine, const Knowledge& tables, const std::vector<PciGpu>& bus) {
  AmdGpus amd{.visible = gpus_of_topology(machine, tables), .driver = AmdGpus::Driver::loaded};
  if (amd.visible.empty()) {
    amd.driver = machine.os == Os::linux ? AmdGpus::Driver::absent : AmdGpus::Driver::unknown;
    for (const PciGpu& each : bus) {
      if (each.vendor != k_amd_vendor) continue;
      AmdGpu gpu = amd_gpu_with_id(tables, each.device).value_or(unlisted_amd_gpu(each.name, each.device));
      if (!each.name.empty()) gpu.name = each.name;
      // The driver holds it, and keeps its topology from this process.
      if (each.kernel_driver == "amdgpu") {
        amd.driver = AmdGpus::Driver::loaded;
        gpu.blocked = blocked_device(machine.files, "/dev/kfd");
      }
      amd.visible.push_back(std::move(gpu));
    }
  }
  apply_amd_visibility(machine, amd);
  return amd;
}

}  // namespace stackmend
