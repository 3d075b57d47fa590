#include "diagnose/gpu/gpu_context.h"

#include "base/path.h"
#include "knowledge/patterns.h"

namespace stackmend {

const Package* GpuContext::owner_of(const std::string& path) const {
  return packages != nullptr && !path.empty() ? packages->python_side(packages->owner_of(path)) : nullptr;
}

std::vector<const Package*> GpuContext::nvcc_callers() const {
  std::vector<const Package*> callers;
  for (const UsageRow* row : tables.rows<UsageRow>()) {
    for (const Package* package : packages_meeting(row->calls_nvcc)) callers.push_back(package);
  }
  return callers;
}

std::vector<const Package*> GpuContext::packages_meeting(const Strings& requirements) const {
  std::vector<const Package*> found;
  for (const std::string& text : requirements) {
    const std::optional<Requirement> wanted = parse_requirement(text);
    for (const Package* package : examined) {
      if (wanted && wanted->key() == package->key &&
          meets_specifier(package->version, wanted->specifier) == true) {
        found.push_back(package);
      }
    }
  }
  return found;
}

bool GpuContext::is_listed(Strings UsageRow::*list, std::string_view name) const {
  const Rows<UsageRow> rows = tables.rows<UsageRow>();
  return std::any_of(rows.begin(), rows.end(),
                     [&](const UsageRow* row) { return matches_any(row->*list, name); });
}

const LibraryFile* GpuContext::locate(std::string_view name, const LibraryFile* requester) const {
  const LibraryFile* found = system.locate(name, requester);
  return found != nullptr && found->library != nullptr ? found : nullptr;
}

}  // namespace stackmend
