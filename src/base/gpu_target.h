#pragma once

#include <compare>

#include "base/text.h"

namespace stackmend {

struct ComputeCapability {
  int major = 0;
  int minor = 0;

  // "8.6" or "sm_86".
  static std::optional<ComputeCapability> parse(std::string_view text);
  std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
  auto operator<=>(const ComputeCapability&) const = default;
};

// What one piece of GPU code was compiled for.
struct GpuTarget {
  enum class Kind { cubin, ptx };
  enum class Scope {
    plain,
    family,        // sm_100f
    architecture,  // sm_90a
  };

  Kind kind = Kind::cubin;
  ComputeCapability capability;
  Scope scope = Scope::plain;

  // As nvcc spells it: "sm_90a" for a cubin, "compute_90" for PTX.
  static std::optional<GpuTarget> parse(std::string_view text);
  std::string text() const;
  // A cubin runs on its own major version from its minor version on, and PTX on every later GPU. A family
  // target never leaves its major version, and an architecture target runs on one capability only.
  bool runs_on(ComputeCapability gpu) const;
  auto operator<=>(const GpuTarget&) const = default;
};

enum class GpuFit {
  none,
  by_ptx,  // the driver must compile it first
  by_cubin,
};

GpuFit best_fit(const std::vector<GpuTarget>& targets, ComputeCapability gpu);
// "sm_75 sm_80 compute_80"
std::string list_targets(std::vector<GpuTarget> targets);

}  // namespace stackmend
