#include "base/gpu_target.h"

#include "base/format.h"

namespace stackmend {
namespace {

std::optional<int> small_number(std::string_view text) {
  if (text.size() > 3 || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  const std::optional<long long> number = parse_number(text);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

}  // namespace

std::optional<ComputeCapability> ComputeCapability::parse(std::string_view text) {
  if (text.starts_with("sm_")) {
    const std::optional<GpuTarget> target = GpuTarget::parse(text);
    return target ? std::optional(target->capability) : std::nullopt;
  }
  const std::optional<int> major = small_number(before(text, "."));
  const std::optional<int> minor = small_number(after(text, "."));
  if (!major || !minor || *major == 0 || *major > 99 || *minor > 9) return std::nullopt;
  return ComputeCapability{*major, *minor};
}

std::optional<GpuTarget> GpuTarget::parse(std::string_view text) {
  if (!text.starts_with("sm_") && !text.starts_with("compute_")) return std::nullopt;
  GpuTarget target{.kind = text.starts_with("sm_") ? Kind::cubin : Kind::ptx};
  if (text.ends_with('a') || text.ends_with('f')) {
    target.scope = text.ends_with('a') ? Scope::architecture : Scope::family;
    text.remove_suffix(1);
  }
  const std::optional<int> number = small_number(after(text, "_"));
  if (!number || *number < 10) return std::nullopt;
  target.capability = {*number / 10, *number % 10};
  return target;
}

std::string GpuTarget::text() const {
  const std::string_view suffix = scope == Scope::architecture ? "a" : scope == Scope::family ? "f" : "";
  return compose("{}_{}{}{}", kind == Kind::cubin ? "sm" : "compute", capability.major, capability.minor,
                 suffix);
}

bool GpuTarget::runs_on(ComputeCapability gpu) const {
  if (gpu == capability) return true;
  if (gpu < capability || scope == Scope::architecture) return false;
  if (kind == Kind::ptx && scope == Scope::plain) return true;
  return gpu.major == capability.major;
}

GpuFit best_fit(const std::vector<GpuTarget>& targets, ComputeCapability gpu) {
  GpuFit best = GpuFit::none;
  for (const GpuTarget& target : targets) {
    if (!target.runs_on(gpu)) continue;
    best = std::max(best, target.kind == GpuTarget::Kind::cubin ? GpuFit::by_cubin : GpuFit::by_ptx);
  }
  return best;
}

std::string list_targets(std::vector<GpuTarget> targets) {
  std::sort(targets.begin(), targets.end());
  Strings names;
  for (const GpuTarget& target : targets) add_once(names, target.text());
  return join(names, " ");
}

}  // namespace stackmend
