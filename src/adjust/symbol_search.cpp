// A missing -l: the libraries on the machine that define what the linker could not find.
#include <utility>

#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/archive_index.h"
#include "formats/cxx_symbol.h"
#include "formats/elf.h"
#include "knowledge/patterns.h"

namespace stackmend::adjust {
namespace {

// Linkers and the demangler differ in spaces, and in how they spell a string.
std::string comparable_symbol(std::string_view symbol) {
  std::string text = replace_all(symbol, " ", "");
  for (const std::string scope : {"std::__cxx11::", "std::"})
    text = replace_all(text, scope + "basic_string<char,std::char_traits<char>,std::allocator<char>>",
                       scope + "string");
  return text;
}

enum class SymbolMatch { other, other_string_abi, same };

class WantedSymbol {
 public:
  explicit WantedSymbol(std::string_view shown)
      : m_shown(before(shown, "@")), m_comparable(comparable_symbol(m_shown)) {
    // Mangling keeps identifiers as they are, which rules out most symbols without demangling them.
    std::string_view name = before(before(before(m_shown, "("), "<"), "[");
    const size_t start = name.find_last_of(": ~");
    if (start != std::string_view::npos) name.remove_prefix(start + 1);
    if (!contains(m_shown, "operator") && !m_shown.starts_with("std::")) m_identifier = name;
  }

  const std::string& shown() const { return m_shown; }
  bool is_cxx() const { return m_shown.find_first_of(":( ") != std::string::npos; }
  // Every C++ library holds copies of the standard templates, so only the run time is asked for those.
  bool is_of_run_time() const { return m_identifier.empty(); }
  SymbolMatch match(std::string_view symbol) const {
    if (!is_cxx()) return symbol == m_shown ? SymbolMatch::same : SymbolMatch::other;
    if (!contains(symbol, m_identifier)) return SymbolMatch::other;
    const std::string name = comparable_symbol(demangle(symbol));
    if (name == m_comparable) return SymbolMatch::same;
    const auto unmarked = [](const std::string& text) {
      return replace_all(replace_all(text, "[abi:cxx11]", ""), "__cxx11::", "");
    };
    return unmarked(name) == unmarked(m_comparable) ? SymbolMatch::other_string_abi : SymbolMatch::other;
  }

 private:
  std::string m_shown;
  std::string m_comparable;
  std::string m_identifier;
};

struct Provider {
  std::string directory;
  std::string file;
  std::set<std::string> defined;
  bool has_other_string_abi = false;

  std::string name() const {
    return std::string(
        before(file.ends_with(".a") ? file.substr(3, file.size() - 5) : file.substr(3), ".so"));
  }
  bool is_usual() const { return includes(adjustment_facts().usual_libraries, name()); }
  bool is_versioned() const { return contains(file, ".so."); }
  auto order() const {
    return std::tuple(SIZE_MAX - defined.size(), !is_usual(), is_versioned(), file.ends_with(".a"),
                      file.size());
  }
};

void read_definitions(const FailureContext& failure, const std::vector<WantedSymbol>& wanted,
                      Provider& library) {
  const std::optional<MappedFile> file = failure.files.map(join_path(library.directory, library.file));
  if (!file) return;
  const ElfFile elf(file->bytes);
  std::vector<const WantedSymbol*> by_scan;
  for (const WantedSymbol& symbol : wanted) {
    if (symbol.is_of_run_time() && !library.is_usual()) continue;
    if (elf.defect != BinaryDefect::none || symbol.is_cxx()) {
      by_scan.push_back(&symbol);
    } else if (elf.defines(ElfImport::named(symbol.shown()))) {
      library.defined.insert(symbol.shown());
    }
  }
  if (by_scan.empty()) return;
  const auto note = [&](std::string_view name) {
    for (const WantedSymbol* symbol : by_scan) {
      const SymbolMatch match = symbol->match(name);
      if (match == SymbolMatch::same) library.defined.insert(symbol->shown());
      library.has_other_string_abi |= match == SymbolMatch::other_string_abi;
    }
  };
  if (elf.defect == BinaryDefect::none) elf.for_each_export(note);
  for (const std::string_view name : archive_symbols(file->bytes)) note(name);
}

std::vector<Provider> providers_in(const FailureContext& failure, const SurveyedDirectory& directory,
                                   const std::vector<WantedSymbol>& wanted, bool only_usual) {
  std::vector<Provider> providers;
  std::string last_read;
  for (const DirectoryEntry& entry : directory.listing) {
    if (!entry.name.starts_with("lib") ||
        (!is_shared_library_name(entry.name) && !entry.name.ends_with(".a")))
      continue;
    Provider library{directory.path, entry.name};
    if ((only_usual && !library.is_usual()) ||
        matches_any(adjustment_facts().unwanted_libraries, library.name()))
      continue;
    const bool has_link_name = directory.has_file(compose("lib{}.so", library.name()));
    // A system library without its development link has no headers here, so the source cannot mean it.
    if (library.is_versioned() && !has_link_name && is_default_library_directory(directory.path)) continue;
    if (library.is_versioned() && std::exchange(last_read, library.name()) == library.name()) continue;
    read_definitions(failure, wanted, library);
    if ((library.defined.empty() && !library.has_other_string_abi) ||
        !is_usable_library(failure, directory, entry.name))
      continue;
    // As libm.so, it may be a linker script that leads to the versioned file.
    if (has_link_name) library.file = compose("lib{}.so", library.name());
    providers.push_back(std::move(library));
  }
  std::stable_sort(providers.begin(), providers.end(),
                   [](const Provider& a, const Provider& b) { return a.order() < b.order(); });
  return providers;
}

// The library that defines most, with those beside it that define the rest.
bool offer_cover(FailureContext& failure, const Provider& first, const std::vector<Provider>& neighbours) {
  std::set<std::string> covered;
  OptionRequest request;
  Strings names;
  const auto take = [&](const Provider& library) {
    if (std::includes(covered.begin(), covered.end(), library.defined.begin(), library.defined.end())) return;
    covered.insert(library.defined.begin(), library.defined.end());
    names.push_back(library.is_versioned() ? "-l:" + library.file : "-l" + library.name());
  };
  take(first);
  for (const Provider& library : neighbours) take(library);
  const bool is_default = is_default_library_directory(first.directory);
  if (!is_default) {
    request.options.link = run_path_options(failure, first.directory);
    request.options.link.insert(request.options.link.begin(), "-L" + first.directory);
  }
  request.options.link.insert(request.options.link.end(), names.begin(), names.end());
  request.goal = compose("link {}{}", join(names, " "),
                         is_default ? "" : " from " + failure.files.real_path(first.directory));
  return offer_options(failure, request, failure.invocation);
}

}  // namespace

bool link_defining_libraries(FailureContext& failure) {
  std::vector<WantedSymbol> wanted;
  for (const Clue& clue : failure.clues) {
    if (!clue.field("symbol").empty()) wanted.emplace_back(clue.field("symbol"));
  }
  if (wanted.empty()) return false;
  bool is_a_matter_of_abi = false;
  const auto offer_from = [&](const SurveyedDirectory& directory, bool only_usual) {
    const std::vector<Provider> providers = providers_in(failure, directory, wanted, only_usual);
    for (const Provider& library : providers) {
      const bool defines = library.defined.contains(wanted[0].shown());
      if (defines && offer_cover(failure, library, providers)) return true;
      is_a_matter_of_abi |= !defines && library.has_other_string_abi;
    }
    return is_a_matter_of_abi;
  };
  // The system's usual libraries first, since others may hold a private copy of `sqrt`.
  for (const std::string& pattern : adjustment_facts().default_library_folders) {
    for (const std::string& directory : failure.files.glob(pattern)) {
      if (offer_from({directory, failure.files.list(directory).value_or(Listing())}, true))
        return failure.chosen().has_value();
    }
  }
  failure.survey.walk([&](const SurveyedDirectory& directory) { return offer_from(directory, false); });
  return failure.chosen().has_value();
}

}  // namespace stackmend::adjust
