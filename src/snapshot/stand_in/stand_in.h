#pragma once

#include <tsl/robin_set.h>

#include <set>

#include "base/text.h"
#include "formats/elf.h"

// A snapshot holds a description of each library: what a loader reads of it, with only those exports that
// something asks for. A stand-in is a small file in the library's own format with just these facts, so the
// parsers and loaders treat it as they treat any file.
namespace stackmend {

// Symbols as C spells them, and the numbers by which Windows' files may ask instead.
struct SymbolRequests {
  std::vector<std::string_view> names;
  std::set<uint32_t> ordinals;
};

struct WantedSymbols {
  tsl::robin_set<std::string_view> names;
  ElfNameSieve sieve;
  std::set<uint32_t> ordinals;

  void add(const SymbolRequests& requests);
};

// What a file imports, or passes on from another. The names refer to the bytes.
SymbolRequests symbol_requests_of(std::string_view bytes);

// Of a file that is no binary, no more is kept than what kind of file it is.
std::string describe_binary(std::string_view bytes, const WantedSymbols& wanted);

// Any text gives some file.
std::string stand_in_for(std::string_view description);

// The same pair for glibc's /etc/ld.so.cache.
std::string describe_ld_cache(std::string_view bytes);
std::string ld_cache_stand_in(std::string_view description);

}  // namespace stackmend
