#include "probe/gpu/pci_bus.h"

#include "base/path.h"

namespace stackmend {

std::string read_trimmed(const FileView& files, const std::string& path) {
  return std::string(trim(files.read(path).value_or("")));
}

std::vector<PciGpu> read_pci_gpus(const FileView& files) {
  const std::string bus = "/sys/bus/pci/devices";
  std::vector<PciGpu> gpus;
  for (const DirectoryEntry& entry : files.list(bus).value_or(Listing())) {
    const std::string directory = join_path(bus, entry.name);
    const auto number = [&](const char* name) {
      return std::string(after(read_trimmed(files, join_path(directory, name)), "0x"));
    };
    // Class 03 is a display controller, and 12 an accelerator such as AMD's Instinct.
    if (!is_one_of(number("class").substr(0, 2), {"03", "12"})) continue;
    PciGpu gpu{entry.name, number("vendor"), number("device"),
               read_trimmed(files, directory + "/product_name"),
               std::string(file_name(files.link_target(directory + "/driver").value_or("")))};
    for (const std::string& node : files.glob(directory + "/drm/renderD*"))
      gpu.render_node = join_path("/dev/dri", file_name(node));
    if (gpu.kernel_driver != "vfio-pci") gpus.push_back(std::move(gpu));
  }
  return gpus;
}

std::optional<BlockedDevice> blocked_device(const FileView& files, const std::string& path) {
  if (files.status(path).kind == FileKind::absent) return BlockedDevice{.path = path, .is_absent = true};
  const std::optional<DeniedAccess> denied = files.denied_access(path);
  if (!denied) return std::nullopt;
  return BlockedDevice{.path = path, .group = denied->group};
}

}  // namespace stackmend
