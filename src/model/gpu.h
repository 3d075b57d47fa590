#pragma once

#include <map>

#include "base/amd_target.h"
#include "base/gpu_target.h"
#include "base/version.h"
#include "model/accelerator.h"
#include "model/finding.h"

namespace stackmend {

struct NvidiaGpu {
  std::string name;
  std::optional<ComputeCapability> capability;
  // False where the capability comes from a second-hand row of the tables.
  bool capability_confirmed = true;
  std::string pci_address;    // "0000:01:00.0"
  std::string uuid;           // "GPU-..."
  std::string kernel_driver;  // "nvidia", "nouveau"; empty if none holds the GPU

  // "GeForce GTX 1080 Ti (compute capability 6.1)"
  std::string label() const;
};

// A Jetson's driver and CUDA come with its operating system, Jetson Linux (L4T).
struct Jetson {
  std::optional<Version> l4t;
};

// A device file that a program must open to reach a GPU, and cannot.
struct BlockedDevice {
  std::string path;
  bool is_absent = false;  // else this user may not read and write it
  std::string group;       // whose members may
};

struct AmdGpu {
  std::string name;
  std::optional<AmdTarget> target;  // its own, whatever an override says
  bool is_integrated = false;
  // Graphics that came with the CPU, and that nobody asked about. Few compute on those.
  bool is_incidental = false;
  long long node = -1;  // in the topology of the kernel's compute driver (KFD)
  std::string uuid;     // "GPU-..."
  std::optional<BlockedDevice> blocked;

  // "Radeon RX 7900 XTX (gfx1100)"
  std::string label() const;
};

struct AmdGpus {
  static constexpr std::string_view k_override = "HSA_OVERRIDE_GFX_VERSION";

  enum class Driver {
    unknown,  // the GPUs are given, or it is Windows'
    absent,
    loaded,
  };

  std::vector<AmdGpu> visible;  // in HIP's order
  std::vector<AmdGpu> hidden;
  std::string hidden_by;  // an environment variable
  Driver driver = Driver::unknown;
  std::map<std::string, std::string> overrides;  // the variables that are set

  // The one that holds for this GPU, if any is set.
  std::optional<std::string> override_variable_for(const AmdGpu& gpu) const;
  // The first that is not incidental; null if there is none.
  const AmdGpu* main_gpu() const;
};

struct IntelGpu {
  std::string name;
  bool is_supported = false;   // by the frameworks' XPU builds
  bool is_incidental = false;  // as of an AMD GPU
  bool is_given = false;
  std::string kernel_driver;  // "i915", "xe"; empty if none holds the GPU
  std::optional<BlockedDevice> blocked;
};

struct GpuMachine {
  // NVIDIA's.
  enum class Driver {
    absent,
    loaded,
    given,       // by --driver, and with it its libraries
    unreadable,  // nvidia-smi is there and gave no usable answer, or the files are another machine's
    jetpack,     // a Jetson's, whose number is not one of the desktop drivers'
  };

  // NVIDIA's GPUs that a program would see, its default device first.
  std::vector<NvidiaGpu> nvidia;
  std::vector<NvidiaGpu> hidden_nvidia;  // by CUDA_VISIBLE_DEVICES
  bool is_given = false;                 // all GPUs are those of --gpu
  Strings others;                        // those that nothing judges

  Driver driver = Driver::absent;
  std::optional<Version> driver_version;  // of the libraries that a program would use
  // The kernel module's, where NVIDIA's forward-compatibility package brings newer libraries.
  std::optional<Version> older_module;
  std::string smi_complaint;  // the first line that a failing nvidia-smi wrote
  bool smi_gave_no_answer = false;
  bool has_device_files = false;
  bool is_wsl = false;
  bool is_container = false;
  std::vector<Unknown> unknown;

  std::optional<Jetson> jetson;
  AmdGpus amd;
  std::vector<IntelGpu> intel;

  // Null if there is none that is supported and not incidental.
  const IntelGpu* main_intel_gpu() const;
  // What a user of this machine would compute with. Apple's GPU follows from the platform.
  std::optional<Accelerator> main_accelerator() const;
  // Of the GPUs that count for it, each once.
  Strings labels_for(Accelerator accelerator) const;
};

struct CudaToolkit {
  std::string directory;
  std::optional<Version> version;
  std::string found_by;  // a variable, "PATH", "conda", "pip"; empty for a directory that nothing names
  std::string nvcc;
  std::string host_config;
  std::string library_directory;

  std::string label() const { return version ? "CUDA " + version->text() : "CUDA"; }
};

// A file or link named libcudnn, with or without version numbers.
struct CudnnFile {
  std::string path;
  std::optional<Version> named_version;
  std::string target;  // with links resolved; empty if it dangles
  std::optional<Version> version;
};

struct CudnnCopy {
  std::string library_directory;
  std::vector<CudnnFile> files;
  std::string header;
  std::optional<Version> header_version;
};

// The C++ compiler that nvcc would call.
struct NvccHost {
  enum class Family { gcc, clang, apple_clang, msvc };

  Family family = Family::gcc;
  std::string path;
  std::optional<Version> version;  // for MSVC the toolset's, as in 14.41.34120
  std::optional<Version> xcode;
};

// What CUDA software is installed.
struct CudaInstalls {
  // The first one with an nvcc is the one that a build would use.
  std::vector<CudaToolkit> toolkits;
  std::vector<CudnnCopy> cudnn;
  std::optional<NvccHost> host;
  std::vector<NvccHost> other_hosts;  // the newest first

  const CudaToolkit* compiler() const {
    const auto found = std::find_if(toolkits.begin(), toolkits.end(),
                                    [](const CudaToolkit& each) { return !each.nvcc.empty(); });
    return found == toolkits.end() ? nullptr : &*found;
  }
};

}  // namespace stackmend
