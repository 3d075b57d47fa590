#pragma once

#include <string>
#include <string_view>

// C++ symbol names in the Itanium ABI's mangling.
namespace stackmend {

// As the source spells it, with std::string for its long form. Any other name comes back unchanged.
std::string demangle(std::string_view symbol);

// The qualified name without parameters and ABI tags.
std::string symbol_base_name(std::string_view symbol);

// The mangled name's identifiers up to its template or function parameters: "3c105Error". Empty for C.
std::string_view mangled_scope(std::string_view symbol);

// Whether the name involves libstdc++'s C++11 string or list (_GLIBCXX_USE_CXX11_ABI=1).
bool uses_cxx11_abi(std::string_view symbol);

// Whether two symbols are one declaration, compiled once under each string ABI.
bool differ_only_in_string_abi(std::string_view left, std::string_view right);

}  // namespace stackmend
