#include "base/name_set.h"

#include <bit>
#include <memory>

#include "base/flat_map.h"

namespace stackmend {

NameSet::NameSet(std::span<const std::string_view> names) : m_given(names.size()) {
  size_t length = 0;
  for (const std::string_view name : names) length += name.size() + 1;
  m_text = std::string(length, '\0');
  length = 0;
  for (const std::string_view name : names) length += name.copy(m_text.data() + length, name.size()) + 1;
}

NameSet& NameSet::operator=(NameSet&& other) noexcept {
  if (&other == this) return *this;
  m_text = std::exchange(other.m_text, {});
  m_given = std::exchange(other.m_given, 0);
  // No other thread may use a set that is being moved, and an exchange would stall this one.
  delete m_index.load(std::memory_order_relaxed);
  m_index.store(other.m_index.load(std::memory_order_relaxed), std::memory_order_relaxed);
  other.m_index.store(nullptr, std::memory_order_relaxed);
  return *this;
}

const NameSet::Index& NameSet::index() const {
  const Index* known = m_index.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto slots = std::make_unique<Index>(std::bit_ceil(2 * m_given));
  for (size_t start = 0; start < m_text.size();) {
    const std::string_view name(m_text.c_str() + start);
    (*slots)[slot_of(*slots, name)] = static_cast<uint32_t>(start + 1);
    start += name.size() + 1;
  }
  // Another thread may have been quicker.
  return m_index.compare_exchange_strong(known, slots.get()) ? *slots.release() : *known;
}

size_t NameSet::slot_of(const Index& slots, std::string_view name) const {
  const size_t mask = slots.size() - 1;
  for (size_t at = quick_hash(name) & mask;; at = (at + 1) & mask) {
    if (slots[at] == 0) return at;
    const size_t start = slots[at] - 1;
    if (start + name.size() < m_text.size() && m_text[start + name.size()] == '\0' &&
        same_text({m_text.data() + start, name.size()}, name))
      return at;
  }
}

bool NameSet::contains(std::string_view name) const {
  if (m_given == 0) return false;
  const Index& slots = index();
  return slots[slot_of(slots, name)] != 0;
}

size_t NameSet::size() const { return index().size() - static_cast<size_t>(std::ranges::count(index(), 0U)); }

std::string NameSet::joined(char separator) const {
  std::string text = m_text;
  // std::replace would branch at every name.
  for (char& c : text) c = static_cast<char>(c | (separator & -static_cast<int>(c == '\0')));
  return text;
}

Strings NameSet::sorted() const {
  const std::vector<std::string_view> parts = split(m_text, '\0');
  Strings names(parts.begin(), parts.end() - 1);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace stackmend
