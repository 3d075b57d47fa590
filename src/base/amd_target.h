#pragma once

#include "base/text.h"

namespace stackmend {

// The processor of an AMD GPU, or the one that a piece of device code was compiled for.
struct AmdTarget {
  std::string processor;  // "gfx90a", "gfx11-generic"
  // Code that leaves a feature open runs in either state. Of a GPU, an open one is not known.
  std::optional<bool> sramecc;
  std::optional<bool> xnack;

  // As clang spells it: "gfx90a:sramecc+:xnack-".
  static std::optional<AmdTarget> parse(std::string_view text);
  // The name has the major number in decimal, and the others as one hex digit each: 9.0.10 is gfx90a.
  static std::optional<AmdTarget> with_version(long long major, long long minor, long long step);
  // From a value of HSA_OVERRIDE_GFX_VERSION. Nothing for one that the runtime refuses.
  static std::optional<AmdTarget> parse_override(std::string_view text);

  std::string text() const;
  // "10.3.0" for gfx1030
  std::string override_value() const;
  bool has_features_of(const AmdTarget& gpu) const;
  bool operator==(const AmdTarget&) const = default;
};

// "gfx908 gfx90a gfx1030", each processor once.
std::string list_processors(const std::vector<AmdTarget>& targets);

}  // namespace stackmend
