#include "probe/gpu/gpu_machine.h"

#include <gmock/gmock.h>

#include "probe/gpu/cuda_installs.h"
#include "support/memory_view.h"

namespace stackmend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class GpuProbe : public testing::Test {
 protected:
  void add_device(const std::string& slot, const std::string& vendor, const std::string& device,
                  const std::string& driver = "nvidia", const std::string& kind = "030000") {
    const std::string directory = "/sys/bus/pci/devices/0000:" + slot + ":00.0";
    files.add(directory + "/class", "0x" + kind + "\n");
    files.add(directory + "/vendor", "0x" + vendor + "\n");
    files.add(directory + "/device", "0x" + device + "\n");
    files.add_link(directory + "/driver", "../../drivers/" + driver);
  }

  GpuMachine probe(const SmiAnswer& smi = {}) const { return probe_gpu_machine(machine, tables, smi, {}); }

  Strings visible_with(const std::string& list) {
    machine.variables["CUDA_VISIBLE_DEVICES"] = list;
    Strings capabilities;
    for (const NvidiaGpu& gpu : probe().nvidia) capabilities.push_back(gpu.capability->text());
    return capabilities;
  }

  MemoryView files;
  Machine machine{.files = files};
  Knowledge tables;
};

TEST_F(GpuProbe, TakesTheGpuAndTheDriverFromWindowsDisplayAdapters) {
  const auto with_driver = [&](const char* version) {
    return probe_gpu_machine(machine, tables, {}, {}, {{"a GPU", "10de", "1b06", version}});
  };
  EXPECT_EQ(with_driver("32.0.15.6094").nvidia.at(0).capability->text(), "6.1");
  EXPECT_EQ(with_driver("32.0.15.6094").driver_version, Version::parse("560.94"));
  EXPECT_EQ(with_driver("10.0.19041.1").driver, GpuMachine::Driver::absent);
}

TEST_F(GpuProbe, KnowsAGpuWithoutAnyDriverAndNamesOtherMakers) {
  add_device("01", "10de", "1b06", "nouveau");
  add_device("02", "10de", "10ef", "snd_hda_intel", "040300");
  add_device("03", "10de", "2684", "vfio-pci");
  add_device("04", "1002", "744c", "amdgpu");
  const GpuMachine gpu = probe();
  ASSERT_EQ(gpu.nvidia.size(), 1U);
  EXPECT_EQ(gpu.nvidia[0].label(), "GeForce GTX 1080 Ti (compute capability 6.1)");
  EXPECT_EQ(gpu.driver, GpuMachine::Driver::absent);
  EXPECT_TRUE(gpu.unknown.empty());
  EXPECT_EQ(gpu.amd.visible.at(0).target->processor, "gfx1100");
}

TEST_F(GpuProbe, ReadsBothKindsOfKernelModule) {
  files.add("/proc/driver/nvidia/version",
            "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.104.05  Sat Aug 19\nGCC version: 12.2.0\n");
  EXPECT_EQ(probe().driver_version->text(), "535.104.05");
  files.add("/proc/driver/nvidia/version",
            "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.26  Version Build\n");
  EXPECT_EQ(probe().driver_version->text(), "570.26");
}

TEST_F(GpuProbe, AContainerHasOnlyTheGpusThatTheModuleLists) {
  add_device("01", "10de", "1b06");
  add_device("02", "10de", "2330");
  files.add("/proc/driver/nvidia/gpus/0000:01:00.0/information",
            "Model: \t\t NVIDIA GeForce GTX 1080 Ti\nGPU UUID: \t GPU-ab\n");
  EXPECT_THAT(visible_with("GPU-a"), ElementsAre("6.1"));
}

TEST_F(GpuProbe, VisibleDevicesCountFromTheNewestAndEndAtABadEntry) {
  add_device("01", "10de", "1b06");
  add_device("02", "10de", "2b85");
  EXPECT_THAT(visible_with("1,0"), ElementsAre("6.1", "12.0"));
  EXPECT_THAT(visible_with("0,7,1"), ElementsAre("12.0"));
  EXPECT_THAT(visible_with("-1"), ElementsAre());
  EXPECT_THAT(visible_with(""), ElementsAre());
  EXPECT_THAT(visible_with("MIG-1234"), ElementsAre("12.0", "6.1"));
  machine.variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID";
  EXPECT_THAT(visible_with("0"), ElementsAre("6.1"));
}

TEST_F(GpuProbe, WslAndOldDriversAreKnownThroughNvidiaSmi) {
  files.add("/proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n");
  const GpuMachine gpu = probe(
      parse_smi_output("WARNING: infoROM is corrupted\r\nTesla K80, 470.82.01, 00000000:00:1E.0, GPU-1\r\n"));
  EXPECT_TRUE(gpu.is_wsl);
  EXPECT_EQ(gpu.driver_version->text(), "470.82.01");
  EXPECT_EQ(gpu.nvidia.at(0).capability->text(), "3.7");
}

TEST_F(GpuProbe, AGpuNewerThanTheTablesIsUnknown) {
  add_device("01", "10de", "7fff");
  EXPECT_THAT(probe().unknown.at(0).what, HasSubstr("compute capability of NVIDIA GPU [10de:7fff]"));
}

TEST_F(GpuProbe, FindsToolkitsInTheOrderThatBuildsUseThem) {
  files.add("/usr/local/cuda-12.4/version.json", R"({"cuda": {"name": "CUDA SDK", "version": "12.4.1"}})");
  files.add("/usr/local/cuda-12.4/bin/nvcc", "");
  files.add_link("/usr/local/cuda", "cuda-12.4");
  files.add("/srv/odd/bin/nvcc", "");
  files.add("/srv/odd/include/cuda.h", "#define CUDA_VERSION 11080\n");
  files.add("/data/x/libs/libcudart.so.10.2.89", "");
  files.add("/usr/bin/x86_64-linux-gnu-gcc-13", "");
  files.add_link("/usr/bin/gcc", "x86_64-linux-gnu-gcc-13");
  machine.variables = {{"PATH", "/srv/odd/bin:/usr/bin"}, {"LD_LIBRARY_PATH", "/data/x/libs"}};
  const CudaInstalls installs = find_cuda_installs(machine, nullptr);
  Strings found;
  for (const CudaToolkit& toolkit : installs.toolkits)
    found.push_back(toolkit.label() + " " + toolkit.directory);
  EXPECT_THAT(found, ElementsAre("CUDA 11.8 /srv/odd", "CUDA 10.2 /data/x", "CUDA 12.4 /usr/local/cuda"));
  EXPECT_EQ(installs.compiler()->directory, "/srv/odd");
  EXPECT_EQ(installs.host->version->text(), "13");
}

}  // namespace
}  // namespace stackmend
