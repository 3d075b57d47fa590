#pragma once

#include "solve/repair/trial.h"

// What a diagnosis suggests for a fault.
namespace stackmend::solve {

// A package of which another release, or a first one, may mend it.
struct Lead {
  enum class Direction { either, newer, older };

  std::string key;
  const Package* installed = nullptr;
  std::string specifier;
  Direction direction = Direction::either;
  std::string reason;  // where the fault has no need to give one
};

// The package that is at fault first, then the one that fails: the user's own program calls that one.
// A name that was guessed from an import is never among them.
std::vector<Lead> leads_for(const Cause& fault, const Trial& trial);

// The moves that need no search: a variable, a reinstall, one of two overlapping packages, or what conda's
// solver makes of a remedy. Each is worked out when it is called.
using PlainMove = std::function<std::optional<Move>()>;
std::vector<PlainMove> plain_moves_for(const Cause& fault, const Trial& trial);
// Variables that the diagnosis ranks behind a change of packages.
std::vector<Move> last_resorts_for(const Cause& fault);

// Whether its package is to be put back as it was, rather than changed.
bool calls_for_reinstall(const Cause& fault);

}  // namespace stackmend::solve
