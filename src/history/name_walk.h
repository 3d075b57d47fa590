#pragma once

#include "history/package_file.h"

// Follows a dotted name through one release, as Python would. No other layer includes it.
namespace stackmend {

struct WalkEnd {
  enum class State {
    found,
    absent,               // from a module or class whose names are all known
    absent_but_settable,  // from a class that may set attributes which its source does not name
    undecided,
  };

  State state = State::undecided;
  std::string module;  // empty for what is defined outside the package, or nowhere that is known
  std::string name;    // in that module; without one, the whole dotted name
  std::string_view value;
  size_t parts_left = 0;  // after the one that is absent

  bool is_found() const { return state == State::found; }
  bool is_absent() const { return state == State::absent || state == State::absent_but_settable; }
  std::string home() const;
  Definition::Kind kind() const;
};

class NameWalk {
 public:
  // Whether a class of another package may have this member.
  using MayInherit = std::function<bool(const std::string& base, std::string_view member)>;

  NameWalk(const PackageFile& file, const Strings& import_names, size_t release,
           const MayInherit& may_inherit)
      : m_file(file), m_import_names(import_names), m_release(release), m_may_inherit(may_inherit) {}

  WalkEnd resolve(std::string_view dotted_name);
  std::optional<Signature> signature_of(const WalkEnd& callable);
  // The class, then its bases in the order in which Python asks them.
  std::vector<WalkEnd> ancestry_of(const WalkEnd& a_class);

 private:
  using Parts = std::span<const std::string_view>;

  WalkEnd descend(const WalkEnd& scope, Parts parts);
  WalkEnd descend_module(const WalkEnd& module, Parts parts);
  WalkEnd descend_class(const WalkEnd& a_class, Parts parts);
  WalkEnd follow(const WalkEnd& binding, Parts rest);
  WalkEnd member_of(const WalkEnd& scope, std::string_view name) const;
  std::optional<Signature> constructor_of(const WalkEnd& a_class);

  const PackageFile& m_file;
  const Strings& m_import_names;
  size_t m_release;
  const MayInherit& m_may_inherit;
  int m_steps_left = 400;  // aliases and bases may form a cycle
};

}  // namespace stackmend
