#pragma once

#include "formats/python/name_uses.h"

namespace stackmend::python {

// What a file may do to the import system or the process, in its function bodies too.
struct Effects {
  bool defines_names_dynamically = false;  // globals(), sys.modules[__name__], ...
  bool replaces_itself = false;            // sys.modules[__name__] = ...
  bool writes_sys_modules = false;
  bool installs_finder = false;  // sys.meta_path, __path__
  bool edits_sys_path = false;
  bool calls_setattr = false;
  bool changes_all = false;  // __all__.append(...) and the like
  // The brackets of calls that load a shared library, or change how extensions are loaded.
  std::vector<const char*> load_calls;
  std::vector<const char*> windows_load_calls;  // those that count only there
  std::vector<std::string_view> variable_uses;  // the text after each `os.environ[`

  bool operator==(const Effects&) const = default;
};

class EffectFinder {
 public:
  // Both lists are NamePatterns.
  explicit EffectFinder(const Strings& load_calls = {}, const Strings& windows_load_calls = {});

  Effects effects_of(const SyntaxTree& tree) const;

 private:
  NamePatterns m_load_calls;
  NamePatterns m_windows_load_calls;
  NamePatterns m_all;
};

bool edits_sys_path(const SyntaxTree& tree);

}  // namespace stackmend::python
