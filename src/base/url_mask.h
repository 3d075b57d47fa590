#pragma once

#include "base/text.h"

// Any part of a URL but its host may be a secret: private indexes put tokens in the login, the path and the
// query. So what is known to be safe is kept, and the rest is dropped.
namespace stackmend {

// Stands for whatever was dropped.
inline constexpr std::string_view k_masked = "***";

// The `user:password` of a URL. A password may hold an unescaped `/`, `?`, `#` or `@`, and a path may hold an
// `@`, so some URLs can be read in two ways. Installers then follow RFC 3986, and so do `start` and `length`.
struct Login {
  size_t start = 0;
  size_t length = 0;         // 0 without a login
  bool is_doubtful = false;  // what seems to be the host and the path may be more of the password

  bool may_exist() const { return length > 0 || is_doubtful; }
};

// For a text that holds one URL, up to its end. Nothing else decides where a login ends.
Login find_login(std::string_view text);

// For an installer, which needs the rest. A doubtful URL stays so, and is still masked when it is printed.
std::string without_credentials(std::string_view text);
// For a message or a record: of a doubtful URL only the scheme is left.
std::string shown_without_credentials(std::string_view text);

// Leaves of each URL in the text its scheme, its host, the path of a public index, and of another path the
// parts that every index has and the name of a package's file.
std::string mask_urls(std::string_view text);

// For a command that is meant to be pasted, and so needs its paths: drops logins, queries and plain tokens.
std::string without_logins(std::string_view text);

}  // namespace stackmend
