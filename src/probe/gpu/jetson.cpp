#include "probe/gpu/jetson.h"

#include "base/format.h"
#include "knowledge/accelerator_rows.h"
#include "probe/gpu/pci_bus.h"

namespace stackmend {
namespace {

// "# R36 (release), REVISION: 4.3, GCID: ..." is 36.4.3.
std::optional<Version> l4t_in_release_file(std::string_view text) {
  const std::string_view major = before(after(text, "# R"), " ");
  const std::string_view revision = trim(before(before(after(text, "REVISION:"), ","), "\n"));
  return Version::parse(revision.empty() ? std::string(major) : compose("{}.{}", major, revision));
}

std::optional<Version> l4t_of_package(const FileView& files) {
  const std::string status = files.read("/var/lib/dpkg/status").value_or("");
  const std::string_view entry = before(after(status, "Package: nvidia-l4t-core\n"), "\n\n");
  return Version::parse(before(before(after(entry, "Version: "), "\n"), "-"));
}

}  // namespace

std::optional<Jetson> probe_jetson(const FileView& files) {
  const std::optional<std::string> release = files.read("/etc/nv_tegra_release");
  // A container has no such file, but shares the kernel. A DGX Spark's is not named so.
  const bool is_tegra = release || files.status("/dev/nvmap").kind != FileKind::absent ||
                        read_trimmed(files, "/proc/sys/kernel/osrelease").ends_with("-tegra");
  if (!is_tegra) return std::nullopt;
  const std::optional<Version> l4t = l4t_in_release_file(release.value_or(""));
  return Jetson{l4t ? l4t : l4t_of_package(files)};
}

std::optional<NvidiaGpu> probe_jetson_gpu(const FileView& files, const Knowledge& tables) {
  for (const char* path : {"/proc/device-tree/compatible", "/sys/firmware/devicetree/base/compatible"}) {
    const std::string compatible = files.read(path).value_or("");
    for (const JetsonChipRow* chip : tables.rows<JetsonChipRow>()) {
      if (contains(compatible, chip->name))
        return NvidiaGpu{.name = chip->gpu, .capability = ComputeCapability::parse(chip->capability)};
    }
  }
  return std::nullopt;
}

}  // namespace stackmend
