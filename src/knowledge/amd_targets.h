#pragma once

#include "base/amd_target.h"
#include "knowledge/accelerator_rows.h"

// Which AMD GPU runs which device code. Nothing like CUDA's compatibility between minor versions exists: code
// runs on its own processor, or on the members of a generic one.
namespace stackmend {

// Whether a processor or a library matches a pattern in a list of data/gpu/rocm.toml.
bool is_listed_for_rocm(const Knowledge& tables, Strings RocmRow::*list, std::string_view name);

bool has_code_for(const Knowledge& tables, const std::vector<AmdTarget>& code, const AmdTarget& gpu);

// How well a GPU runs code for another processor, when HSA_OVERRIDE_GFX_VERSION passes it off as that one.
enum class OverrideFit {
  sound,       // their instructions are the same
  unproven,    // they are of one family
  impossible,  // they are not
  unknown,     // the tables lack the GPU
};

OverrideFit override_fit(const Knowledge& tables, const AmdTarget& gpu, const AmdTarget& passed_off_as);
// A processor that the code is for, and as which the GPU can soundly pass.
std::optional<AmdTarget> sound_override(const Knowledge& tables, const std::vector<AmdTarget>& code,
                                        const AmdTarget& gpu);

// Of a validated row.
std::vector<AmdTarget> amd_targets_in(const Strings& texts);

}  // namespace stackmend
