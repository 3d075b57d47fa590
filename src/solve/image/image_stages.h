#pragma once

#include <functional>

#include "base/version.h"
#include "formats/dockerfile.h"
#include "knowledge/knowledge.h"
#include "model/finding.h"

// What each stage of a Dockerfile starts from and installs, as far as its text tells.
namespace stackmend {

struct BaseImage {
  enum class Flavour { base, runtime, devel };

  std::string reference;  // "nvidia/cuda:12.1.1-runtime-ubuntu22.04"
  size_t line = 0;
  bool is_known = false;  // else nothing below is
  std::optional<Version> cuda;
  // The image of a framework keeps its CUDA to that framework, unless it is `devel`.
  bool is_nvidias = false;
  Flavour flavour = Flavour::base;
  std::optional<long long> cudnn_major;
  std::optional<Version> python;
  bool is_musl = false;
  std::string framework;  // "torch==2.1.0+cu121"
};

// One command of pip or uv.
struct PipInstall {
  size_t line = 0;
  Strings requirements;
  Strings indexes;  // and pages of links
  bool has_no_deps = false;
  std::optional<Version> python;
  std::string cmake_arguments;
};

struct SystemPackage {
  size_t line = 0;
  std::string name;
};

struct ImageStage {
  std::string name;
  BaseImage base;
  std::string architecture;  // from --platform
  std::vector<PipInstall> installs;
  std::vector<SystemPackage> system_packages;  // of apt, dnf and conda, and NVIDIA's own installers
  std::vector<size_t> nvcc_lines;
  bool copies_cuda = false;
};

// The lines of a file of the build context, by the path that pip is given. Nothing if it cannot be found.
using RequirementsReader = std::function<std::optional<Strings>(const std::string& path)>;

// The last stage is the image. One that starts from another has that one's contents too.
std::vector<ImageStage> read_image_stages(const Knowledge& tables,
                                          const std::vector<DockerInstruction>& instructions,
                                          const RequirementsReader& read_requirements,
                                          std::vector<Unknown>& unknown);

}  // namespace stackmend
