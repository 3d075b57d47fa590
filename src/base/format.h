#pragma once

#include <fmt/core.h>

#include <string>

namespace stackmend {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, with the library's implementation compiled once instead of in every file.
template <typename... Values>
std::string compose(fmt::format_string<Values...> pattern, Values&&... values) {
  return format_arguments(pattern, fmt::make_format_args(values...));
}

}  // namespace stackmend
