#include "knowledge/amd_targets.h"

#include "knowledge/patterns.h"

namespace stackmend {
namespace {

const AmdFamilyRow* family_of(const Knowledge& tables, const AmdTarget& target) {
  for (const AmdFamilyRow* family : tables.rows<AmdFamilyRow>()) {
    if (includes(family->targets, target.processor)) return family;
  }
  return nullptr;
}

}  // namespace

bool is_listed_for_rocm(const Knowledge& tables, Strings RocmRow::*list, std::string_view name) {
  return std::ranges::any_of(tables.rows<RocmRow>(),
                             [&](const RocmRow* row) { return matches_any(row->*list, name); });
}

bool has_code_for(const Knowledge& tables, const std::vector<AmdTarget>& code, const AmdTarget& gpu) {
  const AmdFamilyRow* family = family_of(tables, gpu);
  return std::ranges::any_of(code, [&](const AmdTarget& each) {
    const bool is_generic_for_it = family != nullptr && each.processor == family->name;
    return (each.processor == gpu.processor || is_generic_for_it) && each.has_features_of(gpu);
  });
}

OverrideFit override_fit(const Knowledge& tables, const AmdTarget& gpu, const AmdTarget& passed_off_as) {
  if (gpu.processor == passed_off_as.processor) return OverrideFit::sound;
  const AmdFamilyRow* family = family_of(tables, gpu);
  if (family == nullptr) return OverrideFit::unknown;
  if (!includes(family->targets, passed_off_as.processor)) return OverrideFit::impossible;
  const bool are_identical =
      includes(family->identical, gpu.processor) && includes(family->identical, passed_off_as.processor);
  return are_identical ? OverrideFit::sound : OverrideFit::unproven;
}

std::optional<AmdTarget> sound_override(const Knowledge& tables, const std::vector<AmdTarget>& code,
                                        const AmdTarget& gpu) {
  const AmdFamilyRow* family = family_of(tables, gpu);
  if (family == nullptr || !includes(family->identical, gpu.processor)) return std::nullopt;
  for (const AmdTarget& other : amd_targets_in(family->identical)) {
    if (other.processor != gpu.processor && has_code_for(tables, code, other)) return other;
  }
  return std::nullopt;
}

std::vector<AmdTarget> amd_targets_in(const Strings& texts) {
  std::vector<AmdTarget> targets;
  for (const std::string& text : texts) targets.push_back(*AmdTarget::parse(text));
  return targets;
}

}  // namespace stackmend
