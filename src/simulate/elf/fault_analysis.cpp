#include "simulate/elf/fault_analysis.h"

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "base/text_rows.h"
#include "formats/cxx_symbol.h"
#include "knowledge/native_facts.h"

namespace stackmend {
namespace {

using Kind = LoadFault::Kind;
using Imports = std::vector<const ElfImport*>;

// Comparing every missing symbol with every export would be slow, and a few tell as much as all.
constexpr size_t k_symbols_compared = 24;

// Their symbols have versions, so one without a version is never theirs.
bool is_compiler_runtime(std::string_view soname) {
  return soname.starts_with("ld-") ||
         is_one_of(before(soname, "."),
                   {"libc", "libm", "libdl", "librt", "libpthread", "libutil", "libgcc_s", "libstdc++"});
}

std::vector<const LoadedObject*> closure_of(const LoadedObject& root) {
  std::vector<const LoadedObject*> closure = root.dependencies;
  for (size_t i = 0; i < closure.size(); ++i) {
    for (const LoadedObject* dependency : closure[i]->dependencies) add_once(closure, dependency);
  }
  std::erase_if(closure,
                [&](auto* each) { return each == &root || is_compiler_runtime(elf_of(*each).soname); });
  return closure;
}

std::string_view telling_part(std::string_view symbol) {
  const std::string_view scope = mangled_scope(symbol);
  return scope.empty() ? symbol : symbol.substr(static_cast<size_t>(scope.data() - symbol.data()));
}

size_t common_prefix(std::string_view left, std::string_view right) {
  return static_cast<size_t>(std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first -
                             left.begin());
}

// How much a library's exports resemble the missing symbols.
struct Resemblance {
  size_t score = 0;
  bool shares_namespace = false;
  bool is_string_abi_clash = false;
  std::pair<std::string, std::string> same_function;
};

Resemblance resemblance(const ElfFile& library, const Imports& missing) {
  struct Probe {
    std::string_view symbol, part, scope;
    size_t best = 0;
  };
  std::vector<Probe> probes;
  const size_t stride = missing.size() / k_symbols_compared + 1;
  for (size_t i = 0; i < missing.size(); i += stride) {
    probes.push_back({missing[i]->name, telling_part(missing[i]->name), mangled_scope(missing[i]->name)});
  }
  Resemblance result;
  library.for_each_export([&](std::string_view exported) {
    const std::string_view part = telling_part(exported);
    for (Probe& probe : probes) {
      const size_t shared = common_prefix(probe.part, part);
      probe.best = std::max(probe.best, shared);
      if (probe.scope.empty() || shared < probe.scope.size() || result.is_string_abi_clash) continue;
      result.is_string_abi_clash = differ_only_in_string_abi(probe.symbol, exported);
      if (result.is_string_abi_clash || (result.same_function.first.empty() &&
                                         symbol_base_name(probe.symbol) == symbol_base_name(exported))) {
        result.same_function = {std::string(probe.symbol), std::string(exported)};
      }
    }
  });
  for (const Probe& probe : probes) {
    constexpr size_t k_c_prefix = 4;
    const size_t outermost = mangled_scope("_Z" + std::string(probe.scope)).size();
    result.score += probe.best;
    result.shares_namespace |= probe.best >= (probe.scope.empty() ? k_c_prefix : outermost);
  }
  return result;
}

// A snapshot keeps the outcome, and not every export.
Resemblance ask_for_resemblance(const FileView& files, const LoadedObject& library, const Imports& missing,
                                bool is_detail) {
  const auto write = [](const Resemblance& found) {
    std::string row;
    add_row(row,
            {found.score,
             marks_for({{found.shares_namespace, "namespace"}, {found.is_string_abi_clash, "string_abi"}}),
             found.same_function.first, found.same_function.second});
    return row;
  };
  const auto read = [](std::string_view text) {
    const TextRow row(before(text, "\n"));
    return Resemblance{static_cast<size_t>(row.number(0)),
                       row.marks(1, "namespace"),
                       row.marks(1, "string_abi"),
                       {row.text(2), row.text(3)}};
  };
  return ask(
      files, library.file().path,
      {"resembles", compose("{} of {}", missing.front()->name, missing.size()), is_detail},
      [&] { return resemblance(elf_of(library), missing); }, write, read);
}

std::string name_asked_for(const LoadedObject& requester, const LoadedObject& provider) {
  const std::string_view file = file_name(provider.file().path);
  return std::string(includes(elf_of(requester).needed, file) || elf_of(provider).soname.empty()
                         ? file
                         : elf_of(provider).soname);
}

}  // namespace

std::vector<Candidate> FaultAnalysis::places_for(std::string_view name, const LoadedObject* requester) const {
  std::vector<Candidate> places;
  m_system.search(name, requester, m_program, [&](const Candidate& candidate) {
    places.push_back(candidate);
    return false;
  });
  return places;
}

const LoadFault* FaultAnalysis::unavailable(std::string_view name, const LoadedObject* requester,
                                            const LoadedObject* caller) const {
  return m_system.intern(
      compose("file {} {}", name, requester != nullptr ? requester->file().path : ""), [&] {
        LoadFault fault = fault_of(Kind::not_found, requester);
        fault.name = name;
        fault.search = places_for(name, requester != nullptr ? requester : caller);
        const auto first = [&](const auto& wanted) {
          const auto found = std::find_if(fault.search.begin(), fault.search.end(),
                                          [&](auto& each) { return wanted(*each.file); });
          return found == fault.search.end() ? Candidate() : *found;
        };
        fault.provider = first([&](const LibraryFile& file) { return m_system.stops_at(file); });
        if (fault.provider.file == nullptr) {
          // Of what the loader walks past, only a system's own 32-bit libraries are no surprise.
          fault.provider = first([](const LibraryFile& file) {
            const bool is_other_word_size =
                file.library != nullptr && contains(file.path, "/i386-linux-gnu/");
            return (file.library != nullptr && !is_other_word_size) || file.kind == FileKind::unreadable;
          });
        }
        if (fault.provider.file != nullptr) fault.kind = Kind::unfit_file;
        fault.fitting_copy = first(
            [&](const LibraryFile& file) { return m_system.accepts(file) && &file != fault.provider.file; });
        return fault;
      });
}

void FaultAnalysis::blame(LoadFault& fault, const LoadedObject& requester, const LoadedObject& provider,
                          const std::function<bool(const ElfFile&)>& fits) const {
  fault.name = name_asked_for(requester, provider);
  fault.provider = provider.origin;
  fault.search = places_for(fault.name, &requester);
  // A copy that would break those who loaded the provider is no way out.
  const auto serves_loaders = [&](const ElfFile& copy) {
    for (const LoadedObject* user = provider.parent; user != nullptr; user = user->parent) {
      for (const ElfImport& import : as_elf(user->library()).all_imports()) {
        if (user != &requester && m_system.defines(elf_of(provider), import) &&
            !m_system.defines(copy, import))
          return false;
      }
    }
    return true;
  };
  bool search_leads_elsewhere = true;
  for (auto place = fault.search.rbegin(); place != fault.search.rend(); ++place) {
    if (!m_system.accepts(*place->file)) continue;
    search_leads_elsewhere = place->file->library != &provider.library();
    const ElfFile& copy = elf_of(*place->file->library);
    if (search_leads_elsewhere && fits(copy) && serves_loaders(copy)) fault.fitting_copy = *place;
  }
  if (!search_leads_elsewhere) return;
  const LoadedObject* first = &provider;
  while (first->parent != nullptr) first = first->parent;
  fault.loaded_for = first->file().path;
}

const LoadFault* FaultAnalysis::missing_versions(const LoadedObject& requester, std::string_view name,
                                                 const LoadedObject& provider,
                                                 const Strings& versions) const {
  return m_system.intern(compose("version {} {} {}", name, requester.file().path, provider.file().path), [&] {
    LoadFault fault = fault_of(Kind::missing_version, &requester);
    fault.missing = versions;
    fault.offered_versions.assign(elf_of(provider).defined_versions.begin(),
                                  elf_of(provider).defined_versions.end());
    fault.is_provider_certain = true;
    blame(fault, requester, provider, [&](const ElfFile& copy) {
      return std::all_of(versions.begin(), versions.end(),
                         [&](auto& each) { return includes(copy.defined_versions, each); });
    });
    return fault;
  });
}

const LoadFault* FaultAnalysis::missing_symbols(const LoadedObject& requester, const LoadedObject* provider,
                                                const Imports& symbols, bool fails_on_call) const {
  std::string key = compose("symbol {} {} {} {}", symbols.front()->name, symbols.size(), fails_on_call,
                            requester.file().path);
  for (const LoadedObject* dependency : requester.dependencies) key += dependency->file().path;
  return m_system.intern(key, [&] {
    LoadFault fault = fault_of(Kind::missing_symbol, &requester);
    fault.fails_on_call = fails_on_call;
    fault.is_symbol_versioned = provider != nullptr;
    for (const ElfImport* symbol : symbols) fault.missing.emplace_back(symbol->name);
    if (provider == nullptr && !host_supplying(symbols.front()->name).empty()) return fault;
    const auto fits = [&](const ElfFile& copy) {
      return std::any_of(symbols.begin(), symbols.end(),
                         [&](auto* each) { return m_system.defines(copy, *each); });
    };
    const std::vector<const LoadedObject*> suspects =
        provider != nullptr ? std::vector{provider} : closure_of(requester);
    const LoadFault unblamed = fault;
    size_t best = 0;
    for (const LoadedObject* suspect : suspects) {
      LoadFault blamed = unblamed;
      blame(blamed, requester, *suspect, fits);
      const Resemblance likeness = ask_for_resemblance(m_system.machine().files, *suspect, symbols,
                                                       /*is_detail=*/blamed.fitting_copy.file != nullptr);
      blamed.nearest = likeness.same_function;
      blamed.is_string_abi_clash = likeness.is_string_abi_clash;
      const bool is_settled =
          provider != nullptr || blamed.fitting_copy.file != nullptr || likeness.is_string_abi_clash;
      blamed.is_provider_certain = is_settled || likeness.shares_namespace;
      if (is_settled) return blamed;
      // The first dependency is the best guess until another resembles the symbols.
      if (fault.name.empty() || (likeness.shares_namespace && likeness.score > best)) {
        fault = std::move(blamed);
        best = likeness.shares_namespace ? likeness.score : 0;
      }
    }
    return fault;
  });
}

const LoadFault* FaultAnalysis::executable_stack(const LoadedObject& object) const {
  return m_system.intern("stack " + object.file().path, [&] {
    LoadFault fault = fault_of(Kind::executable_stack, object.parent);
    fault.name = file_name(object.file().path);
    fault.provider = object.origin;
    return fault;
  });
}

}  // namespace stackmend
