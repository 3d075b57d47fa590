#include "formats/cxx_symbol.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace stackmend {
namespace {

std::string without_abi_marks(std::string_view symbol) {
  return replace_all(replace_all(demangle(symbol), "[abi:cxx11]", ""), "__cxx11::", "");
}

}  // namespace

std::string demangle(std::string_view symbol) {
  // Back references let a short name expand exponentially; real names stay far below these limits.
  constexpr size_t k_longest = 1024;
  constexpr long k_most_references = 48;
  std::string name(symbol);
  if (!symbol.starts_with("_Z") || symbol.size() > k_longest ||
      std::count(symbol.begin(), symbol.end(), '_') > k_most_references) {
    return name;
  }
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!plain) return name;
  name = plain.get();
  while (contains(name, "> >")) name = replace_all(name, "> >", ">>");
  for (const std::string_view scope : {"std::__cxx11::", "std::"}) {
    name = replace_all(
        name, std::string(scope) + "basic_string<char, std::char_traits<char>, std::allocator<char>>",
        std::string(scope) + "string");
  }
  return replace_all(name, "string >", "string>");
}

std::string symbol_base_name(std::string_view symbol) {
  return std::string(before(without_abi_marks(symbol), "("));
}

std::string_view mangled_scope(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return {};
  const size_t start = std::min(symbol.find_first_of("123456789"), symbol.size());
  size_t end = start;
  while (end < symbol.size() && is_digit(symbol[end])) {
    const size_t digits = std::min(symbol.find_first_not_of("0123456789", end), symbol.size()) - end;
    const auto length = static_cast<size_t>(parse_number(symbol.substr(end, digits)).value_or(0));
    end += digits + std::min(length, symbol.size() - end - digits);
    // Only a nested name, marked N, has more than one identifier.
    if (!contains(symbol.substr(0, start), "N")) break;
  }
  return symbol.substr(start, end - start);
}

bool uses_cxx11_abi(std::string_view symbol) {
  return contains(symbol, "7__cxx11") || contains(symbol, "B5cxx11");
}

bool differ_only_in_string_abi(std::string_view left, std::string_view right) {
  return uses_cxx11_abi(left) != uses_cxx11_abi(right) && without_abi_marks(left) == without_abi_marks(right);
}

}  // namespace stackmend
