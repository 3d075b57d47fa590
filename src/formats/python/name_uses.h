#pragma once

#include <array>
#include <bitset>

#include "base/text.h"
#include "formats/python/syntax.h"

namespace stackmend::python {

// A call or a subscript of a dotted name, anywhere in a file, function bodies included.
struct NameUse {
  // With the file's imports and aliases undone: `path.insert` after `from sys import path` is
  // sys.path.insert. What follows another expression starts with a dot.
  std::string name;
  std::string_view before;  // the source up to the name as it is written
  std::string_view after;   // the source from the bracket on

  bool is_call() const { return after.starts_with('('); }
};

// Dotted names, in which `*` stands for any start. One without it also fits behind a dot: os.sys.path is
// sys.path.
class NamePatterns {
 public:
  NamePatterns() = default;
  explicit NamePatterns(const Strings& patterns);

  bool matches(std::string_view name) const;
  // Whether a name that ends so could match. Every call of every file is asked this.
  bool may_end(std::string_view text) const;
  // Whether an import of this name could lead to a match.
  bool may_start(std::string_view name) const;

 private:
  struct Pattern {
    std::string text;
    std::string ending;  // after the last dot or `*`
  };

  // Empty for nearly every text that ends like no pattern.
  std::span<const Pattern> candidates_for(std::string_view text) const;

  std::array<std::vector<Pattern>, 256> m_patterns;  // by their last byte
  std::array<std::bitset<256>, 256> m_bytes_before;  // those that may precede that byte
  Strings m_starts;                                  // what comes before a dot of a pattern
};

std::vector<NameUse> uses_of(const NamePatterns& patterns, const SyntaxTree& tree);

}  // namespace stackmend::python
