#include "knowledge/jetpacks.h"

namespace stackmend {

const JetsonChipRow* jetson_chip_of(const Knowledge& tables, const NvidiaGpu& gpu) {
  for (const JetsonChipRow* chip : tables.rows<JetsonChipRow>()) {
    if (gpu.capability == ComputeCapability::parse(chip->capability)) return chip;
  }
  return nullptr;
}

const JetPackRow* jetpack_of(const Knowledge& tables, const GpuMachine& gpu) {
  if (!gpu.jetson || !gpu.jetson->l4t) return nullptr;
  const Version& l4t = *gpu.jetson->l4t;
  const JetPackRow* found = nullptr;
  for (const JetPackRow* row : tables.rows<JetPackRow>()) {
    const Version first = *Version::parse(row->l4t);
    // A bare 36 stands for its newest revision.
    const bool is_reached = first.part(0) == l4t.part(0) && (l4t.release().size() == 1 || first <= l4t);
    if (is_reached && (found == nullptr || first > Version::parse(found->l4t))) found = row;
  }
  return found;
}

const JetPackRow* likely_jetpack(const Knowledge& tables, const NvidiaGpu& gpu,
                                 const std::optional<Version>& python) {
  const JetPackRow* usual = nullptr;
  for (const JetPackRow* row : tables.rows<JetPackRow>()) {
    if (!gpu.capability || !includes(row->capabilities, gpu.capability->text())) continue;
    if (python && python->has_same_minor(*Version::parse(row->python))) return row;
    if (usual == nullptr) usual = row;
  }
  return usual;
}

bool runs_server_cubins(const Knowledge& tables, const NvidiaGpu& gpu, const std::optional<Version>& cuda) {
  const JetsonChipRow* chip = jetson_chip_of(tables, gpu);
  return chip == nullptr || chip->server_cubins_from.empty() ||
         cuda >= Version::parse(chip->server_cubins_from);
}

GpuFit fit_without_server_cubins(std::vector<GpuTarget> targets, ComputeCapability gpu) {
  std::erase_if(targets, [&](const GpuTarget& each) {
    return each.kind == GpuTarget::Kind::cubin && each.capability != gpu;
  });
  return best_fit(targets, gpu);
}

}  // namespace stackmend
