#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace stackmend::python {

enum class TokenKind : uint8_t {
  line,  // starts a logical line; the text is its indentation
  name,
  number,
  string,
  symbol,
  signature,  // a function's parameters and result, not tokenised
  body,       // the whole body of a function or of a top-level class, not tokenised
  table,      // a decorator's expression, or a long bracket of nothing but literals and names, not tokenised
  end,
};

struct Token {
  std::string_view text;
  uint32_t line = 0;
  TokenKind kind = TokenKind::end;
};

// Signs of dynamic behaviour anywhere in a file, function bodies included.
struct Markers {
  bool defines_names_dynamically = false;  // globals(), sys.modules[__name__], ...
  bool replaces_itself = false;            // sys.modules[__name__] = ...
  bool writes_sys_modules = false;
  bool installs_finder = false;  // sys.meta_path, __path__
  bool edits_sys_path = false;
  bool calls_setattr = false;
  bool changes_all = false;  // __all__.append(...) and the like
  // Calls that load a shared library or change how extensions are loaded.
  std::vector<const char*> load_calls;
  std::vector<const char*> windows_load_calls;  // those that count only there
  std::vector<std::string_view> variable_uses;  // the text after each `environ[`
  std::vector<std::string_view> global_names;

  bool operator==(const Markers&) const = default;
};

// A logical line in a class's body, outside the bodies of its methods.
struct Member {
  enum class Kind : uint8_t {
    method,     // `code` is the signature
    attribute,  // an assignment, an annotation or a decorator's expression
    other,      // anything that may import, raise or branch
  };

  std::string_view name;  // what it binds, if anything
  std::string_view code;
  uint32_t line = 0;
  Kind kind = Kind::other;
};

struct Tokens {
  std::span<const Token> tokens;
  std::vector<Member> members;  // in the order of the source
  Markers markers;
  uint32_t error_line = 0;  // where the text stopped being Python; 0 if it never did
};

// Reads Python 2.7 and 3. Function bodies are most of all source and never run at import, so they are only
// skimmed for their end and for markers. So are signatures, classes and tables, which hold most other tokens.
// The tokens lie in `buffer`, which serves many files in turn.
Tokens tokenise(std::string_view source, uint32_t first_line, std::vector<Token>& buffer);

}  // namespace stackmend::python
