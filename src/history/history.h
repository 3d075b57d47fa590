#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/text.h"
#include "base/version.h"
#include "formats/wheel_tags.h"

// What the releases of well-known packages hold, read from them by scripts/history. Safe to share among
// threads.
namespace stackmend {

// One final release. Pre-releases are not recorded.
struct PastRelease {
  Version version;
  std::string date;  // of its first upload: "2024-06-16"
  std::string requires_python;
  bool is_yanked = false;
  bool has_sdist = false;
  int numpy_abi =
      0;  // 1: its extensions load only with NumPy 1; 2: with NumPy 2 as well; 0: neither is known
  Strings wheel_tags;  // "cp311-cp311-manylinux2014_x86_64"
  const Strings*
      requirements{};  // its Requires-Dist lines; null if it was not read, and then its names are unknown

  bool has_wheel_for(const WheelTarget& target) const;
  // It is not yanked, has such a wheel, and admits that Python.
  bool installs_on(const WheelTarget& target) const;
};

struct Parameter {
  enum class Kind { positional_only, positional_or_keyword, keyword_only, var_positional, var_keyword };

  std::string name;
  Kind kind = Kind::positional_or_keyword;
  bool is_required = false;

  bool is_variadic() const { return kind == Kind::var_positional || kind == Kind::var_keyword; }
};

// As a caller sees it: that of a method or a class has no `self`.
struct Signature {
  std::vector<Parameter> parameters;
  bool is_wrapped = false;  // a decorator may take calls that the parameters refuse
};

enum class Presence {
  present,
  missing,  // another release has it, and this one surely has not
  unknown,  // no release shows it, it may be made at run time, or this release was not read
};

// What a dotted name means in one release.
struct Definition {
  enum class Kind { module, class_, function, value };

  Presence presence = Presence::unknown;
  Kind kind = Kind::value;
  // Present: where it is defined, behind re-exports and base classes. Missing: the name up to its first
  // missing part.
  std::string home;
  std::optional<Signature> signature;  // of a function, or of a class's constructor
};

// The releases in which a name is present, as runs that no release which surely lacks it interrupts.
struct Lifetime {
  struct Run {
    const PastRelease* first{};
    const PastRelease* last{};
    const PastRelease* removed_in{};  // the next release that surely lacks it
    // Releases between `last` and `removed_in`, or just before `first`, may have it or not.
    bool is_removal_exact = true;
    bool is_addition_exact = true;
    bool is_addition = false;  // an earlier release surely lacks it
  };

  std::vector<Run> runs;  // oldest first; empty if no release shows the name
  std::string moved_to;   // its name in the release that ends the last run, if it only moved
};

class PackageHistory {
 public:
  virtual ~PackageHistory() = default;

  virtual const std::string& name()
      const = 0;  // normalised: "scikit-learn"; "python" for the standard library
  virtual const std::string& title() const = 0;  // as its makers write it: "NumPy"
  virtual const Strings& import_names() const = 0;
  virtual std::span<const PastRelease> releases() const = 0;  // oldest first
  // Ignores a local part, such as "+cu121". Of Python, any patch finds its minor series. Null for a release
  // that the history does not know.
  virtual const PastRelease* find_release(std::string_view version) const = 0;

  // Takes modules, their names and members of classes: "sklearn.base.BaseEstimator._get_tags".
  virtual Definition look_up(const PastRelease& release, std::string_view dotted_name) const = 0;
  virtual Lifetime lifetime_of(std::string_view dotted_name) const = 0;
  // Every name of any release that ends in these parts: "KeyedVectors", "Client.__init__". Reads the whole
  // package.
  virtual Strings names_ending_in(std::string_view last_parts) const = 0;
  // The last parts of the names that any release has in this module or class.
  virtual Strings names_in(std::string_view scope) const = 0;
};

// The runs of releases that have something, such as a parameter.
Lifetime lifetime_by(const PackageHistory& package,
                     const std::function<Presence(const PastRelease&)>& presence_in);

class History {
 public:
  virtual ~History() = default;

  virtual const std::string& date() const = 0;  // it knows no later release
  virtual Strings package_names() const = 0;
  // By any spelling of a distribution's name. Null if it is not covered.
  virtual const PackageHistory* package(std::string_view name) const = 0;
  // "numpy" for "np", by the custom of the package's own manual.
  virtual std::optional<std::string_view> module_abbreviated_as(std::string_view abbreviation) const = 0;
  // The packages that provide the top-level module of this dotted name, the usual one first.
  virtual std::vector<const PackageHistory*> providers_of(std::string_view dotted_name) const = 0;
};

// Unpacks only the parts that are asked for.
const History& built_in_history();

}  // namespace stackmend
