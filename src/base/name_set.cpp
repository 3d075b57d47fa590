#include "base/name_set.h"

#include <bit>

#include "base/flat_map.h"

namespace stackmend {

NameSet::NameSet(std::span<const std::string_view> names) : m_slots(std::bit_ceil(2 * names.size())) {
  size_t length = 0;
  for (const std::string_view name : names) length += name.size() + 1;
  m_text.resize(length);
  length = 0;
  for (const std::string_view name : names) {
    uint32_t& slot = m_slots[slot_of(name)];
    if (slot != 0) continue;
    slot = static_cast<uint32_t>(length + 1);
    length += name.copy(m_text.data() + length, name.size()) + 1;
    ++m_size;
  }
  m_text.resize(length);
}

size_t NameSet::slot_of(std::string_view name) const {
  const size_t mask = m_slots.size() - 1;
  for (size_t at = quick_hash(name) & mask;; at = (at + 1) & mask) {
    if (m_slots[at] == 0) return at;
    const size_t start = m_slots[at] - 1;
    if (start + name.size() < m_text.size() && m_text[start + name.size()] == '\0' &&
        same_text({m_text.data() + start, name.size()}, name))
      return at;
  }
}

std::string NameSet::joined(char separator) const {
  std::string text = m_text;
  std::replace(text.begin(), text.end(), '\0', separator);
  return text;
}

Strings NameSet::sorted() const {
  const std::vector<std::string_view> parts = split(m_text, '\0');
  Strings names(parts.begin(), parts.end() - 1);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace stackmend
