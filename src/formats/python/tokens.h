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
  // These three come from function bodies too.
  std::vector<size_t> brackets;  // where a `(` or `[` follows a name
  std::vector<std::string_view> global_names;
  std::vector<std::string_view> inner_imports;  // the statements that no token shows
  bool may_hold_python_2 = false;               // a function has a line that looks like one of its statements
  uint32_t error_line = 0;                      // where the text stopped being Python; 0 if it never did
};

// Whether the text stands in brackets, as the field of an f-string does.
enum class Bracketed { no, yes };

bool is_name_character(char c);

// Reads Python 2.7 and 3. Function bodies are most of all source and never run at import, so each becomes one
// token, to be parsed if it matters. So do signatures, classes and tables, which hold most other tokens.
// The tokens lie in `buffer`, which serves many files in turn.
Tokens tokenise(std::string_view source, uint32_t first_line, std::vector<Token>& buffer,
                Bracketed bracketed = Bracketed::no);

}  // namespace stackmend::python
