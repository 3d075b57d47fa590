#pragma once

#include <memory>
#include <span>

#include "base/text.h"

namespace stackmend {

// A fixed set of names without zero bytes, which threads may share. Most sets are never asked, so the names
// are kept as one text, and the first question sorts them.
class NameSet {
 public:
  NameSet() = default;
  explicit NameSet(std::span<const std::string_view> names);

  bool contains(std::string_view name) const { return std::ranges::binary_search(index(), name); }
  size_t size() const { return index().size(); }
  Strings sorted() const { return {index().begin(), index().end()}; }

 private:
  struct Names;

  std::span<const std::string_view> index() const;

  std::shared_ptr<const Names> m_names;
};

}  // namespace stackmend
