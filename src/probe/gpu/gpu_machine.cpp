#include "probe/gpu/gpu_machine.h"

#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "formats/pe.h"
#include "knowledge/gpu_names.h"

namespace stackmend {
namespace {

constexpr const char* k_driver_state = "the state of the driver";

std::string read_trimmed(const FileView& files, const std::string& path) {
  return std::string(trim(files.read(path).value_or("")));
}

// The value of a "Name: value" line.
std::string field_of(std::string_view text, std::string_view name) {
  for (const std::string_view line : split_lines(text)) {
    if (before(line, ":") == name) return std::string(trim(after(line, ":")));
  }
  return "";
}

void read_pci_bus(const FileView& files, const Knowledge& tables, GpuMachine& gpu) {
  const std::string bus = "/sys/bus/pci/devices";
  for (const DirectoryEntry& entry : files.list(bus).value_or(Listing())) {
    const std::string directory = join_path(bus, entry.name);
    const auto number = [&](const char* name) {
      return std::string(after(read_trimmed(files, join_path(directory, name)), "0x"));
    };
    // Class 03 is a display controller, and 12 an accelerator such as AMD's Instinct.
    if (!is_one_of(number("class").substr(0, 2), {"03", "12"})) continue;
    const std::string vendor = number("vendor");
    const std::string device = number("device");
    const std::string driver(file_name(files.link_target(directory + "/driver").value_or("")));
    if (vendor == "1002" || vendor == "8086") {
      const std::string name = read_trimmed(files, directory + "/product_name");
      gpu.others.push_back(compose("{} {} [{}:{}]", vendor == "1002" ? "AMD" : "Intel",
                                   name.empty() ? "GPU" : name, vendor, device));
    }
    // A GPU that vfio-pci holds belongs to a virtual machine.
    if (vendor != "10de" || driver == "vfio-pci") continue;
    NvidiaGpu found = nvidia_gpu_with_id(tables, device)
                           .value_or(NvidiaGpu{.name = compose("NVIDIA GPU [10de:{}]", device)});
    found.pci_address = entry.name;
    found.kernel_driver = driver;
    gpu.nvidia.push_back(found);
  }
}

// NVIDIA's 560.94 is Windows' 32.0.15.6094. Microsoft's stand-in driver has the number of Windows itself.
std::optional<Version> nvidia_version_in(const std::string& windows_version) {
  const std::optional<Version> version = Version::parse(windows_version);
  if (!version || version->part(2) / 10 != 1) return std::nullopt;
  const long long number = version->part(2) % 10 * 10000 + version->part(3);
  return Version::parse(compose("{}.{:02}", number / 100, number % 100));
}

void read_adapters(const std::vector<DisplayAdapter>& adapters, const Knowledge& tables, GpuMachine& gpu) {
  for (const DisplayAdapter& adapter : adapters) {
    if (is_one_of(adapter.vendor, {"1002", "8086", "106b"})) gpu.others.push_back(adapter.name);
    if (adapter.vendor != "10de") continue;
    gpu.nvidia.push_back(
        nvidia_gpu_with_id(tables, adapter.device).value_or(NvidiaGpu{.name = adapter.name}));
    gpu.driver_version = std::max(gpu.driver_version, nvidia_version_in(adapter.driver_version));
  }
}

// The GPUs that the kernel module serves; in a container, those that it was given.
std::vector<NvidiaGpu> gpus_of_kernel_module(const FileView& files) {
  std::vector<NvidiaGpu> gpus;
  for (const std::string& path : files.glob("/proc/driver/nvidia/gpus/*/information")) {
    const std::string text = files.read(path).value_or("");
    gpus.push_back({.name = field_of(text, "Model"),
                    .pci_address = std::string(file_name(parent_path(path))),
                    .uuid = field_of(text, "GPU UUID"),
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
  const bool has_uuids = !gpu.nvidia.empty() && gpu.nvidia[0].uuid.starts_with("GPU-");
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
  } else if (smi.kind == SmiAnswer::Kind::unusable || has_no_proc || hidden_by_wsl ||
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
  for (const std::string& device : gpu.others) {
    gpu.unknown.push_back({device, "only NVIDIA's GPUs are judged so far"});
  }
}

}  // namespace

bool is_fully_known(const GpuMachine& gpu) {
  const auto is_known = [](const NvidiaGpu& device) {
    return device.capability && device.capability_confirmed;
  };
  // A container may see more GPUs than it may use.
  return gpu.driver_version && gpu.has_device_files && !gpu.is_container && !gpu.nvidia.empty() &&
         std::all_of(gpu.nvidia.begin(), gpu.nvidia.end(), is_known);
}

GpuMachine probe_gpu_machine(const Machine& machine, const Knowledge& tables, const SmiAnswer& smi,
                             const GpuWhatIf& what_if, const std::vector<DisplayAdapter>& adapters) {
  GpuMachine gpu;
  read_surroundings(machine, gpu);
  if (what_if.nvidia) {
    gpu.nvidia = *what_if.nvidia;
    gpu.is_given = true;
    gpu.others = what_if.others;
  } else {
    read_pci_bus(machine.files, tables, gpu);
    read_adapters(adapters, tables, gpu);
    const std::vector<NvidiaGpu> listed =
        smi.nvidia.empty() ? gpus_of_kernel_module(machine.files) : smi.nvidia;
    if (!listed.empty()) gpu.nvidia = completed(listed, gpu.nvidia, tables);
    apply_visibility(machine, gpu);
  }
  if (what_if.driver) {
    gpu.driver = GpuMachine::Driver::given;
    gpu.driver_version = what_if.driver;
  } else if (!what_if.is_complete()) {
    read_driver(machine, smi, gpu);
  }
  note_unjudged_gpus(gpu);
  return gpu;
}

GpuMachine with_what_if(GpuMachine gpu, const GpuWhatIf& what_if) {
  const bool replaces_driver = what_if.driver || what_if.is_complete();
  std::erase_if(gpu.unknown,
                [&](const Unknown& each) { return replaces_driver || each.what != k_driver_state; });
  if (what_if.nvidia) {
    gpu.nvidia = *what_if.nvidia;
    gpu.is_given = true;
    gpu.hidden_nvidia.clear();
    gpu.others = what_if.others;
  }
  if (replaces_driver) {
    gpu.driver = what_if.driver ? GpuMachine::Driver::given : GpuMachine::Driver::absent;
    gpu.driver_version = what_if.driver;
    gpu.smi_complaint.clear();
  }
  note_unjudged_gpus(gpu);
  return gpu;
}

}  // namespace stackmend
