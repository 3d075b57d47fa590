#pragma once

#include "base/gpu_target.h"
#include "base/version.h"
#include "model/finding.h"

namespace stackmend {

struct GpuCard {
  std::string name;
  std::optional<ComputeCapability> capability;
  // False where the capability comes from a second-hand row of the tables.
  bool capability_confirmed = true;
  std::string pci_address;    // "0000:01:00.0"
  std::string uuid;           // "GPU-..."
  std::string kernel_driver;  // "nvidia", "nouveau"; empty if none holds the GPU

  // "GeForce GTX 1080 Ti (compute capability 6.1)"
  std::string label() const {
    if (!capability) return name;
    const std::string number = "compute capability " + capability->text();
    return name.empty() ? "a GPU of " + number : name + " (" + number + ")";
  }
};

struct GpuMachine {
  enum class Driver {
    absent,
    loaded,
    given,       // by --driver, and with it its libraries
    unreadable,  // nvidia-smi is there and gave no usable answer, or the files are another machine's
  };

  // NVIDIA's GPUs that a program would see, its default device first.
  std::vector<GpuCard> cards;
  std::vector<GpuCard> hidden_cards;  // by CUDA_VISIBLE_DEVICES
  bool cards_given = false;
  Strings other_cards;  // AMD's and Intel's

  Driver driver = Driver::absent;
  std::optional<Version> driver_version;
  std::string smi_complaint;  // the first line that a failing nvidia-smi wrote
  bool has_device_files = false;
  bool is_wsl = false;
  bool is_container = false;
  std::vector<Unknown> unknown;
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
