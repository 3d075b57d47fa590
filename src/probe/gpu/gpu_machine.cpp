#include "probe/gpu/gpu_machine.h"

#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "formats/pe.h"
#include "knowledge/jetpacks.h"
#include "probe/gpu/amd_gpus.h"
#include "probe/gpu/jetson.h"

namespace stackmend {
namespace {

constexpr const char* k_driver_state = "the state of the driver";

// The value of a "Name: value" line.
std::string field_of(std::string_view text, std::string_view name) {
  for (const std::string_view line : split_lines(text)) {
    if (before(line, ":") == name) return std::string(trim(after(line, ":")));
  }
  return "";
}

std::vector<NvidiaGpu> nvidia_gpus_on(const std::vector<PciGpu>& bus, const Knowledge& tables) {
  std::vector<NvidiaGpu> gpus;
  for (const PciGpu& each : bus) {
    if (each.vendor != k_nvidia_vendor) continue;
    const std::string name = each.name.empty() ? compose("NVIDIA GPU [10de:{}]", each.device) : each.name;
    NvidiaGpu& gpu =
        gpus.emplace_back(nvidia_gpu_with_id(tables, each.device).value_or(NvidiaGpu{.name = name}));
    gpu.pci_address = each.address;
    gpu.kernel_driver = each.kernel_driver;
  }
  return gpus;
}

std::vector<IntelGpu> intel_gpus_on(const std::vector<PciGpu>& bus, const Knowledge& tables,
                                    const FileView& files) {
  std::vector<IntelGpu> gpus;
  for (const PciGpu& each : bus) {
    if (each.vendor != k_intel_vendor) continue;
    const std::string name = each.name.empty() ? compose("Intel GPU [8086:{}]", each.device) : each.name;
    IntelGpu& gpu = gpus.emplace_back(
        intel_gpu_with_id(tables, each.device).value_or(IntelGpu{.name = name, .is_incidental = true}));
    gpu.kernel_driver = each.kernel_driver;
    if (!each.render_node.empty()) gpu.blocked = blocked_device(files, each.render_node);
  }
  return gpus;
}

// NVIDIA's 560.94 is Windows' 32.0.15.6094. Microsoft's stand-in driver has the number of Windows itself.
std::optional<Version> nvidia_version_in(const std::string& windows_version) {
  const std::optional<Version> version = Version::parse(windows_version);
  if (!version || version->part(2) / 10 != 1) return std::nullopt;
  const long long number = version->part(2) % 10 * 10000 + version->part(3);
  return Version::parse(compose("{}.{:02}", number / 100, number % 100));
}

void read_adapters(const std::vector<DisplayAdapter>& adapters, std::vector<PciGpu>& bus, GpuMachine& gpu) {
  for (const DisplayAdapter& adapter : adapters) {
    bus.push_back({.vendor = adapter.vendor, .device = adapter.device, .name = adapter.name});
    if (adapter.vendor == "106b") gpu.others.push_back(adapter.name);
    if (adapter.vendor == k_nvidia_vendor)
      gpu.driver_version = std::max(gpu.driver_version, nvidia_version_in(adapter.driver_version));
  }
}

// The GPUs that the kernel module serves; in a container, those that it was given.
std::vector<NvidiaGpu> gpus_of_kernel_module(const FileView& files) {
  std::vector<NvidiaGpu> gpus;
  for (const std::string& path : files.glob("/proc/driver/nvidia/gpus/*/information")) {
    const std::string text = files.read(path).value_or("");
    // It shows question marks until the GPU has been initialised.
    const std::string uuid = field_of(text, "GPU UUID");
    gpus.push_back({.name = field_of(text, "Model"),
                    .pci_address = std::string(file_name(parent_path(path))),
                    .uuid = contains(uuid, "?") ? "" : uuid,
                    .kernel_driver = "nvidia"});
  }
  return gpus;
}

// What the driver lists outranks the bus, which may know a capability that the driver did not give.
std::vector<NvidiaGpu> completed(std::vector<NvidiaGpu> listed, const std::vector<NvidiaGpu>& on_bus,
                                 const Knowledge& tables) {
  for (NvidiaGpu& device : listed) {
    if (device.capability) continue;
    std::vector<NvidiaGpu> known;
    std::copy_if(on_bus.begin(), on_bus.end(), std::back_inserter(known), [&](const NvidiaGpu& each) {
      return each.pci_address == device.pci_address && each.capability;
    });
    if (known.empty()) known = nvidia_gpus_named(tables, device.name);
    if (known.size() != 1) continue;
    device.capability = known[0].capability;
    device.capability_confirmed = known[0].capability_confirmed;
    if (device.name.empty()) device.name = known[0].name;
  }
  return listed;
}

std::optional<Version> kernel_module_version(const FileView& files) {
  const std::string text = files.read("/proc/driver/nvidia/version").value_or("");
  for (const std::string_view word : split_words(before(text, "\n"))) {
    if (contains(word, ".") && Version::parse(word)) return Version::parse(word);
  }
  return Version::parse(read_trimmed(files, "/sys/module/nvidia/version"));
}

// CUDA numbers the fastest GPU first unless told otherwise; the newest stands in for the fastest here.
// The list in CUDA_VISIBLE_DEVICES ends at its first entry that names no GPU.
void apply_visibility(const Machine& machine, GpuMachine& gpu) {
  if (machine.variable("CUDA_DEVICE_ORDER") != "PCI_BUS_ID") {
    std::stable_sort(gpu.nvidia.begin(), gpu.nvidia.end(), [](const NvidiaGpu& left, const NvidiaGpu& right) {
      return left.capability > right.capability;
    });
  }
  if (!machine.variables.contains("CUDA_VISIBLE_DEVICES")) return;
  const std::string list = machine.variable("CUDA_VISIBLE_DEVICES");
  const bool has_uuids =
      std::ranges::all_of(gpu.nvidia, [](const NvidiaGpu& each) { return each.uuid.starts_with("GPU-"); });
  // Which GPU a slice or an unread UUID belongs to cannot be told.
  if (contains(list, "MIG-") || (contains(list, "GPU-") && !has_uuids)) return;
  std::vector<size_t> chosen;
  for (const std::string_view entry : split(list, ',')) {
    size_t index = 0;
    const auto is_named = [&](const NvidiaGpu& device) {
      return trim(entry) == std::to_string(index) ||
             (contains(entry, "GPU-") && device.uuid.starts_with(trim(entry)));
    };
    while (index < gpu.nvidia.size() && !is_named(gpu.nvidia[index])) ++index;
    if (index == gpu.nvidia.size()) break;
    add_once(chosen, index);
  }
  const std::vector<NvidiaGpu> all = std::move(gpu.nvidia);
  gpu.nvidia = {};
  for (const size_t index : chosen) gpu.nvidia.push_back(all[index]);
  for (size_t index = 0; index < all.size(); ++index) {
    if (!includes(chosen, index)) gpu.hidden_nvidia.push_back(all[index]);
  }
}

void read_surroundings(const Machine& machine, GpuMachine& gpu) {
  const auto exists = [&](const char* path) { return machine.files.status(path).kind != FileKind::absent; };
  gpu.is_wsl = contains(lower(machine.files.read("/proc/sys/kernel/osrelease").value_or("")), "microsoft");
  gpu.is_container = exists("/.dockerenv") || exists("/run/.containerenv") ||
                     machine.variables.contains("KUBERNETES_SERVICE_HOST");
  gpu.has_device_files = exists("/dev/nvidiactl") || exists("/dev/dxg") || exists("/dev/nvmap");
}

void read_windows_driver(const FileView& files, GpuMachine& gpu) {
  const std::optional<MappedFile> mapped =
      files.map(CaseBlindFinder(files).spelling("/Windows/System32/nvcuda.dll"));
  const std::optional<Version> version = mapped ? PeFile(mapped->bytes).file_version() : std::nullopt;
  if (version && !gpu.driver_version) gpu.driver_version = nvidia_version_in(version->text());
  gpu.driver = gpu.driver_version ? GpuMachine::Driver::loaded
               : mapped           ? GpuMachine::Driver::unreadable
                                  : GpuMachine::Driver::absent;
}

void read_driver(const Machine& machine, const SmiAnswer& smi, GpuMachine& gpu) {
  if (gpu.jetson) return;
  gpu.smi_gave_no_answer = smi.kind == SmiAnswer::Kind::unusable;
  if (!gpu.driver_version) gpu.driver_version = kernel_module_version(machine.files);
  if (!gpu.driver_version) gpu.driver_version = smi.driver;
  if (smi.kind == SmiAnswer::Kind::complained) gpu.smi_complaint = smi.problem;
  if (smi.kind == SmiAnswer::Kind::unusable) gpu.unknown.push_back({k_driver_state, smi.problem});
  // An answer shows that the devices can be reached, whatever their files are called.
  gpu.has_device_files |= smi.kind == SmiAnswer::Kind::answered;
  if (machine.os == Os::windows) return read_windows_driver(machine.files, gpu);
  const bool has_no_proc = machine.is_foreign && !machine.files.is_directory("/proc/sys") &&
                           !machine.files.is_directory("/sys/bus");
  const bool hidden_by_wsl = gpu.is_wsl && machine.files.is_file("/usr/lib/wsl/lib/libcuda.so.1");
  if (gpu.driver_version) {
    gpu.driver = GpuMachine::Driver::loaded;
  } else if (gpu.smi_gave_no_answer || !smi.nvidia.empty() || has_no_proc || hidden_by_wsl ||
             contains(gpu.smi_complaint, "version mismatch")) {
    gpu.driver = GpuMachine::Driver::unreadable;
  }
}

void note_unjudged_gpus(GpuMachine& gpu) {
  for (const NvidiaGpu& device : gpu.nvidia) {
    if (device.capability) continue;
    gpu.unknown.push_back(
        {"the compute capability of " + device.name, "the tables lack the GPU; give it with --gpu"});
  }
  for (const AmdGpu& device : gpu.amd.visible) {
    if (device.target || device.is_incidental) continue;
    gpu.unknown.push_back(
        {"the target of " + device.name, "the tables lack the GPU; give it as in --gpu gfx1100"});
  }
}

void detect_gpus(const Machine& machine, const Knowledge& tables, const SmiAnswer& smi,
                 const std::vector<DisplayAdapter>& adapters, GpuMachine& gpu) {
  std::vector<PciGpu> bus = read_pci_gpus(machine.files);
  read_adapters(adapters, bus, gpu);
  gpu.amd = probe_amd_gpus(machine, tables, bus);
  gpu.intel = intel_gpus_on(bus, tables, machine.files);
  gpu.nvidia = nvidia_gpus_on(bus, tables);
  const std::vector<NvidiaGpu> listed =
      smi.nvidia.empty() ? gpus_of_kernel_module(machine.files) : smi.nvidia;
  if (!listed.empty()) gpu.nvidia = completed(listed, gpu.nvidia, tables);
  if (gpu.jetson) {
    if (const std::optional<NvidiaGpu> chip = probe_jetson_gpu(machine.files, tables)) gpu.nvidia = {*chip};
    if (gpu.nvidia.empty()) gpu.nvidia = {{.name = "this Jetson"}};
  } else if (!gpu.nvidia.empty() && jetson_chip_of(tables, gpu.nvidia.front()) != nullptr) {
    gpu.jetson.emplace();
  }
  apply_visibility(machine, gpu);
}

void take_given_gpus(const std::vector<AnyGpu>& given, const Knowledge& tables, GpuMachine& gpu) {
  gpu.is_given = true;
  gpu.nvidia = gpu.hidden_nvidia = {};
  gpu.others = {};
  gpu.amd = {.overrides = gpu.amd.overrides};
  gpu.intel = {};
  for (const AnyGpu& each : given) {
    if (const auto* nvidia = std::get_if<NvidiaGpu>(&each)) gpu.nvidia.push_back(*nvidia);
    if (const auto* amd = std::get_if<AmdGpu>(&each)) gpu.amd.visible.push_back(*amd);
    if (const auto* intel = std::get_if<IntelGpu>(&each)) gpu.intel.push_back(*intel);
  }
  // One that is named alone is meant for computing.
  if (gpu.amd.main_gpu() == nullptr && !gpu.amd.visible.empty())
    gpu.amd.visible.front().is_incidental = false;
  const bool is_jetson = !gpu.nvidia.empty() && jetson_chip_of(tables, gpu.nvidia.front()) != nullptr;
  if (!is_jetson) gpu.jetson.reset();
  if (is_jetson && !gpu.jetson) gpu.jetson.emplace();
}

void take_given_driver(const GpuWhatIf& what_if, GpuMachine& gpu) {
  gpu.driver = what_if.driver ? GpuMachine::Driver::given : GpuMachine::Driver::absent;
  gpu.driver_version = what_if.driver;
  gpu.older_module.reset();
  gpu.smi_complaint.clear();
  gpu.smi_gave_no_answer = false;
  if (what_if.l4t) gpu.jetson = Jetson{what_if.l4t};
}

// Whatever number a Jetson's driver shows, JetPack decides what runs on it.
void settle_jetsons_driver(GpuMachine& gpu) {
  if (!gpu.jetson && gpu.driver == GpuMachine::Driver::jetpack) gpu.driver = GpuMachine::Driver::absent;
  if (!gpu.jetson) return;
  gpu.driver = GpuMachine::Driver::jetpack;
  gpu.driver_version.reset();
}

}  // namespace

bool GpuWhatIf::has_nvidia_gpu() const {
  return gpus &&
         std::ranges::any_of(*gpus, [](const AnyGpu& gpu) { return std::holds_alternative<NvidiaGpu>(gpu); });
}

bool is_fully_known(const GpuMachine& gpu) {
  const auto is_known = [](const NvidiaGpu& device) {
    return device.capability && device.capability_confirmed;
  };
  if (gpu.jetson) return !gpu.nvidia.empty() && gpu.nvidia.front().capability;
  // A container may see more GPUs than it may use.
  return gpu.driver_version && gpu.has_device_files && !gpu.is_container && !gpu.nvidia.empty() &&
         std::all_of(gpu.nvidia.begin(), gpu.nvidia.end(), is_known);
}

GpuMachine probe_gpu_machine(const Machine& machine, const Knowledge& tables, const SmiAnswer& smi,
                             const GpuWhatIf& what_if, const std::vector<DisplayAdapter>& adapters) {
  GpuMachine gpu;
  read_surroundings(machine, gpu);
  gpu.jetson = probe_jetson(machine.files);
  if (what_if.gpus) {
    take_given_gpus(*what_if.gpus, tables, gpu);
  } else {
    detect_gpus(machine, tables, smi, adapters, gpu);
  }
  gpu.amd.overrides = amd_overrides(machine);
  if (what_if.driver || what_if.l4t) {
    take_given_driver(what_if, gpu);
  } else if (!what_if.is_complete()) {
    read_driver(machine, smi, gpu);
  }
  settle_jetsons_driver(gpu);
  note_unjudged_gpus(gpu);
  return gpu;
}

GpuMachine with_what_if(GpuMachine gpu, const Knowledge& tables, const GpuWhatIf& what_if) {
  const bool replaces_driver = what_if.driver || what_if.l4t || what_if.is_complete();
  std::erase_if(gpu.unknown,
                [&](const Unknown& each) { return replaces_driver || each.what != k_driver_state; });
  if (what_if.gpus) take_given_gpus(*what_if.gpus, tables, gpu);
  if (replaces_driver) take_given_driver(what_if, gpu);
  settle_jetsons_driver(gpu);
  note_unjudged_gpus(gpu);
  return gpu;
}

}  // namespace stackmend
