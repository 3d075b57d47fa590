#pragma once

#include "simulate/loader/library_store.h"
#include "simulate/python/installed_history.h"
#include "simulate/python/module_finder.h"

namespace stackmend::python {

enum class NameState {
  bound,
  submodule,
  unknown,
  missing,
  likely_missing,  // the module is dynamic, but its stub or its own listing of names lacks it
};

inline bool is_missing(NameState state) {
  return state == NameState::missing || state == NameState::likely_missing;
}

// Decides whether a module has a name. Only `missing` is ever reported, so every doubt gives `unknown`.
class NameResolver {
 public:
  NameResolver(const ModuleFinder& finder, const LibraryStore& libraries, const InstalledHistory& history)
      : m_finder(finder), m_libraries(libraries), m_history(history) {}

  NameState state_of(const Module& module, const std::string& name) const;

  // The first part of `a.b.c` that is missing, and the module that lacks it; a null module if none is.
  std::pair<const Module*, std::string> first_missing(const std::string& dotted_name) const;

  // Whether another release has the name in this module, and the installed one surely has not.
  bool history_lacks(const Module& module, std::string_view name) const;

  // Every name that reading shows, for suggestions.
  Strings names_of(const Module& module) const;

  // An extension cannot register a module without having its name.
  bool extension_mentions(const Module& extension, const std::string& name) const;

 private:
  NameState look_up(const Module& module, const std::string& name, std::vector<const Module*>& visited) const;
  NameState look_up_in_stars(const Module& module, const std::string& name,
                             std::vector<const Module*>& visited) const;
  bool cython_module_lacks(const Module& module, const std::string& name) const;
  bool main_extension_has(const Module& module, const std::string& name) const;
  bool may_be_handed_to_helper(const Module& module, const std::string& name) const;
  bool listing_lacks(const Module& module, const std::string& name) const;

  const ModuleFinder& m_finder;
  const LibraryStore& m_libraries;
  const InstalledHistory& m_history;
  Memo<NameState> m_states;
  Memo<std::string_view, const Module*> m_cython_strings;
  Memo<std::string, const Module*> m_listings;
};

}  // namespace stackmend::python
