#include "diagnose/gpu/capability_limits.h"

#include "base/format.h"

namespace stackmend {

std::optional<std::string> broken_capability_limit(const ReleaseTerms& row, ComputeCapability gpu) {
  const Strings& range = row.capabilities;
  if (range.empty()) return std::nullopt;
  const std::string reason = row.because.empty() ? "" : ": " + row.because;
  if (gpu < ComputeCapability::parse(range.front()))
    return compose("needs compute capability {} or newer{}", range.front(), range.size() > 1 ? "" : reason);
  if (range.size() > 1 && gpu.major > ComputeCapability::parse(range.back())->major)
    return compose("knows no GPU beyond compute capability {}{}", range.back(), reason);
  return std::nullopt;
}

std::optional<Unknown> doubt_about(const PackageRuleRow& rule, const std::string& who,
                                   const GpuMachine& gpu) {
  for (const NvidiaGpu& each : gpu.nvidia) {
    if (each.capability && includes(rule.doubted_on, each.capability->text()))
      return Unknown{compose("whether {} runs on {}", who, each.label()), rule.because};
  }
  return std::nullopt;
}

}  // namespace stackmend
