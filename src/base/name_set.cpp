#include "base/name_set.h"

namespace stackmend {

NameSet::NameSet(std::span<const std::string_view> names) {
  std::vector<std::string_view> views(names.begin(), names.end());
  std::sort(views.begin(), views.end());
  m_names.assign(views.begin(), std::unique(views.begin(), views.end()));
}

}  // namespace stackmend
