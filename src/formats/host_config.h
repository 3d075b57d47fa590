#pragma once

#include <map>

#include "base/text.h"

// CUDA's host_config.h, whose `#error` lines refuse the compilers that nvcc does not support.
namespace stackmend {

using CompilerMacros = std::map<std::string, long long, std::less<>>;

struct HostConfigResult {
  // Some condition that was reached tests one of the compiler's version macros.
  bool tests_version = false;
  size_t refusing_line = 0;  // of the condition; 0 if the compiler passes
  std::string condition;
  std::string message;  // without the advice to switch the check off
};

// Follows the header's conditionals as a preprocessor with these macros would.
HostConfigResult judge_by_host_config(std::string_view header, const CompilerMacros& macros,
                                      const Strings& version_macros);

// The number of a `#define NAME 123` line.
std::optional<long long> defined_number(std::string_view header, std::string_view name);

}  // namespace stackmend
