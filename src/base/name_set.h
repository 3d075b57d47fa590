#pragma once

#include <cstdint>
#include <span>

#include "base/text.h"

namespace stackmend {

// A fixed set of names in two allocations. A name holds no zero byte.
class NameSet {
 public:
  NameSet() = default;
  explicit NameSet(std::span<const std::string_view> names);

  bool contains(std::string_view name) const { return m_size > 0 && m_slots[slot_of(name)] != 0; }
  size_t size() const { return m_size; }
  Strings sorted() const;
  // In the order in which they were given, each with the separator after it.
  std::string joined(char separator) const;

 private:
  size_t slot_of(std::string_view name) const;

  std::string m_text;             // each name, and a zero byte after it
  std::vector<uint32_t> m_slots;  // a hash table of where they start, counted from 1
  size_t m_size = 0;
};

}  // namespace stackmend
