#include "base/name_set.h"

#include "base/memo.h"

namespace stackmend {

struct NameSet::Names {
  std::string text;  // each name with a zero byte
  Lazy<std::vector<std::string_view>> sorted;
};

NameSet::NameSet(std::span<const std::string_view> names) {
  const auto kept = std::make_shared<Names>();
  size_t length = 0;
  for (const std::string_view name : names) length += name.size() + 1;
  kept->text.reserve(length);
  for (const std::string_view name : names) kept->text.append(name).push_back('\0');
  m_names = kept;
}

std::span<const std::string_view> NameSet::index() const {
  if (m_names == nullptr) return {};
  return m_names->sorted.get([&] {
    std::vector<std::string_view> names = split(m_names->text, '\0');
    names.pop_back();
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  });
}

}  // namespace stackmend
