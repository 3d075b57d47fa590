#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "base/text.h"

namespace stackmend {

// A fixed set of names, which threads may share. A name holds no zero byte. Most sets are never asked, so the
// first question builds the index.
class NameSet {
 public:
  NameSet() = default;
  explicit NameSet(std::span<const std::string_view> names);
  NameSet(NameSet&& other) noexcept { *this = std::move(other); }
  NameSet& operator=(NameSet&& other) noexcept;
  ~NameSet() { delete m_index.load(); }

  bool contains(std::string_view name) const;
  size_t size() const;
  Strings sorted() const;
  // As they were given, each with the separator after it.
  std::string joined(char separator) const;

 private:
  using Index = std::vector<uint32_t>;  // a hash table of where the names start, counted from 1

  const Index& index() const;
  size_t slot_of(const Index& slots, std::string_view name) const;

  std::string m_text;  // each name as often as it was given, and a zero byte after it
  size_t m_given = 0;
  mutable std::atomic<const Index*> m_index = nullptr;
};

}  // namespace stackmend
