#pragma once

#include "base/text.h"

// Any part of a URL but its host may be a secret: private indexes put tokens in the login, the path and the
// query. So what is known to be safe is kept, and the rest is dropped.
namespace stackmend {

// Stands for whatever was dropped.
inline constexpr std::string_view k_masked = "***";

// Where the host starts in what follows `://`. A password may hold an unescaped `/`, `@`, `:` or `#`, and a
// path may hold an `@`, so there is no answer if the text can be read in two ways.
std::optional<size_t> find_host(std::string_view address);

// Leaves of each URL in the text its scheme, its host, the path of a public index, and of another path the
// parts that every index has and the name of a package's file.
std::string mask_urls(std::string_view text);

// For a command that is meant to be pasted, and so needs its paths: drops logins, queries and plain tokens.
std::string without_logins(std::string_view text);

}  // namespace stackmend
