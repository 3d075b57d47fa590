#pragma once

#include <map>

#include "formats/requirement.h"
#include "history/history.h"
#include "model/api_need.h"

// From what code needs to the releases that give it, and the other packages that must move with them.
//
// To get a fix printed, a diagnosis only fills Fault::needs. solve/history_remedies.h then words the command,
// the edit and the headline's "removed in NumPy 2.0". diagnose/installation.h has `installation_of`.
namespace stackmend {

// What is known of an environment. A bare log shows little more than the Python.
struct Installation {
  struct Package {
    std::string version;
    std::vector<Requirement> requirements;  // those that apply here
    bool is_kept = false;                   // no fix may change it
  };

  WheelTarget target;
  MarkerVariables markers;
  std::map<std::string, Package> packages;  // by normalised name
  std::map<std::string, std::string> pins;  // the user's specifiers, by normalised name
};

// One package's part in a fix.
struct VersionBound {
  std::string package;           // normalised
  const PastRelease* release{};  // the nearest that fits. Null for a package outside the history
  std::string specifier;         // with it an installer takes `release`: "<0.26", ">=0.23,<0.24"
  bool is_follower = false;      // no need asks for it; it moves so that all requirements stay met
  std::string reason;            // of a follower: "opencv-python 4.12.0 requires numpy>=2"

  std::string requirement() const { return package + specifier; }
};

struct ReleaseChoice {
  enum class Outcome {
    found,
    beyond_history,  // it lacks the package or the name, or says that the installed release gives all
    no_release,      // none gives all that is needed
    no_wheel,        // some do, but not on this Python
    conflict,        // a pin or a kept package stands in the way
  };

  Outcome outcome = Outcome::beyond_history;
  // To be installed in one command: pip and uv ignore the requirements of packages that it does not name.
  // A follower outside the history has no specifier, so that the installer finds a release that fits.
  std::vector<VersionBound> bounds;
  std::vector<ApiNeed> met;       // the needs that `bounds` answer
  std::optional<Version> python;  // with no_wheel: the nearest Python that has one; `bounds` are then for it
  std::string obstacle;           // with conflict

  bool is_found() const { return outcome == Outcome::found; }
  Strings requirements() const;
};

// The package that the need is about. Null if the history lacks it.
const PackageHistory* provider_of(const History& history, const ApiNeed& need, const Installation& installed);

// `missing` means that the release surely does not give it.
Presence gives(const PackageHistory& package, const PastRelease& release, const ApiNeed& need);

// The need in a few words that follow a release's name: "has numpy.bool8".
std::string describe_need(const ApiNeed& need);

// Where the releases that give a need end, on the side of the installed one. With no installed one, both ends
// of the latest such releases. An end is null unless the release beyond it surely does not give the need.
struct ApiChange {
  const PastRelease* added_in{};
  const PastRelease* removed_in{};
  const PastRelease* last{};  // that gives it, before `removed_in`
  bool is_exact = true;       // else the removal, or without one the addition, may have come earlier
};

ApiChange find_change(const PackageHistory& package, const ApiNeed& need,
                      const std::optional<Version>& installed);

// The releases nearest to the installed ones that give what is needed and have a wheel. The needs are taken
// to be unmet, and the packages that have them stay as they are. The first need decides the outcome, and each
// further one is met if it can be together with those before it.
ReleaseChoice choose_releases(const History& history, const std::vector<ApiNeed>& needs,
                              const Installation& installed);

// The newest release of an installed package that came out after `date`, and leaves `kept` as it is.
ReleaseChoice choose_upgrade(const History& history, const std::string& package, const std::string& date,
                             const std::string& kept, const Installation& installed);

}  // namespace stackmend
