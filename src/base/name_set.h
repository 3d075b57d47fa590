#pragma once

#include <span>

#include "base/text.h"

namespace stackmend {

// A fixed set of names, which threads may share.
class NameSet {
 public:
  NameSet() = default;
  explicit NameSet(std::span<const std::string_view> names);

  bool contains(std::string_view name) const {
    return std::binary_search(m_names.begin(), m_names.end(), name);
  }
  size_t size() const { return m_names.size(); }
  const Strings& sorted() const { return m_names; }

 private:
  Strings m_names;
};

}  // namespace stackmend
