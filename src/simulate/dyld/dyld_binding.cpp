// A two-level symbol names one library, and is looked for only there and in what that re-exports. A flat one
// may be in any image, the system's included, whose symbols no file shows.
#include <map>

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/cxx_symbol.h"
#include "knowledge/macos_facts.h"
#include "knowledge/native_facts.h"
#include "simulate/dyld/dyld_process.h"

namespace stackmend {
namespace {

bool may_come_from_macos(std::string_view symbol) {
  if (symbol.starts_with("_Z")) {
    return mangled_scope(symbol).empty() || contains(symbol.substr(0, 8), "St") ||
           contains(symbol, "__cxxabiv1");
  }
  const Strings& prefixes = macos_facts().foreign_symbol_prefixes;
  return std::none_of(prefixes.begin(), prefixes.end(),
                      [&](const auto& each) { return symbol.starts_with(each); });
}

// The same function with other parameters, for one of the first few missing symbols.
std::pair<std::string, std::string> overload_in(const MachOImage& provider, const Strings& missing) {
  constexpr size_t k_compared = 24;
  std::vector<std::pair<std::string_view, std::string_view>> scopes;
  for (size_t i = 0; i < std::min(missing.size(), k_compared); ++i) {
    if (!mangled_scope(missing[i]).empty()) scopes.emplace_back(mangled_scope(missing[i]), missing[i]);
  }
  std::pair<std::string, std::string> found;
  if (scopes.empty()) return found;
  provider.for_each_export([&](std::string_view name) {
    const std::string_view exported = without_underscore(name);
    const std::string_view own_scope = mangled_scope(exported);
    for (const auto& [scope, symbol] : scopes) {
      if (found.first.empty() && scope == own_scope && symbol_base_name(symbol) == symbol_base_name(exported))
        found = {std::string(symbol), std::string(exported)};
    }
  });
  return found;
}

}  // namespace

DyldProcess::Definition DyldProcess::find_in(const Image* image, std::string_view symbol) {
  // Libraries may re-export each other in circles.
  constexpr int k_most_visits = 256;
  int visits_left = k_most_visits;
  return find_in(image, symbol, visits_left);
}

DyldProcess::Definition DyldProcess::find_in(const Image* image, std::string_view symbol, int& visits_left) {
  if (image == nullptr || --visits_left < 0) return {nullptr, true};
  const MachOImage& macho = macho_of(*image);
  if (const std::optional<MachOExport> found = macho.find_export(symbol)) {
    const auto ordinal = static_cast<size_t>(found->from_ordinal);
    if (ordinal == 0 || ordinal > image->by_ordinal.size()) return {image, true};
    return find_in(image->by_ordinal[ordinal - 1], found->from_name.empty() ? symbol : found->from_name,
                   visits_left);
  }
  Definition best;
  for (size_t i = 0; i < image->by_ordinal.size() && best.image == nullptr; ++i) {
    if (!macho.dependencies[i].is_reexported || image->by_ordinal[i] == image) continue;
    if (const Definition found = find_in(image->by_ordinal[i], symbol, visits_left); found.is_possible)
      best = found;
  }
  return best;
}

// RTLD_LOCAL would hide an image, but dlopen's default is RTLD_GLOBAL, and Python's too.
DyldProcess::Definition DyldProcess::find_anywhere(std::string_view symbol) const {
  bool is_possible = false;
  for (const LoadedObject* object : m_objects) {
    if (macho_of(*object).find_export(symbol)) return find_in(static_cast<const Image*>(object), symbol);
    is_possible |= object->lacks_dependency;
  }
  for (const Image* image : m_failed) is_possible |= macho_of(*image).find_export(symbol).has_value();
  return {nullptr, is_possible};
}

// Those that neither the image nor its own dependencies settle.
const DyldProcess::Imports& DyldProcess::unresolved_imports(const Image& image) const {
  std::vector<const Image*> images = {&image};
  images.insert(images.end(), image.by_ordinal.begin(), image.by_ordinal.end());
  std::vector<const Library*> scope;
  for (size_t i = 0; i < images.size(); ++i) {
    scope.push_back(images[i] != nullptr ? &images[i]->library() : nullptr);
    for (size_t k = 0; i > 0 && images[i] != nullptr && k < images[i]->by_ordinal.size(); ++k) {
      if (macho_of(*images[i]).dependencies[k].is_reexported) add_once(images, images[i]->by_ordinal[k]);
    }
  }
  return m_system.unresolved_imports(scope, [&] {
    Imports unresolved;
    for (const MachOImport& import : as_macho(image.library()).all_imports()) {
      const auto ordinal = static_cast<size_t>(import.ordinal);
      const auto defines = [&](const LoadedObject* each) {
        return macho_of(*each).find_export(import.name).has_value();
      };
      const bool is_settled =
          import.ordinal > 0 ? ordinal > image.by_ordinal.size() ||
                                   find_in(image.by_ordinal[ordinal - 1], import.name).is_possible
                             : import.ordinal == MachOImport::k_self ||
                                   import.ordinal == MachOImport::k_weak_definition || defines(&image) ||
                                   std::any_of(image.dependencies.begin(), image.dependencies.end(), defines);
      if (!is_settled && !import.is_weak) unresolved.push_back(&import);
    }
    return unresolved;
  });
}

bool DyldProcess::is_surely_missing(const Image& image, const MachOImport& import) const {
  if (import.ordinal > 0) return true;
  const std::string_view symbol = without_underscore(import.name);
  const std::string_view host = host_supplying(symbol);
  if (includes(m_hosts, host) || find_anywhere(import.name).is_possible) return false;
  if (import.ordinal == MachOImport::k_program) return m_system.program() != nullptr;
  if (!host.empty() || !may_come_from_macos(symbol)) return true;
  if (macho_of(image).is_two_level && symbol != "dyld_stub_binder") {
    m_system.note_unknown({"symbols that files leave to any loaded library, and that no file defines",
                           compose("macOS's own libraries may have them, such as {} for {}", demangle(symbol),
                                   file_name(image.file().path))});
  }
  return false;
}

void DyldProcess::blame(LoadFault& fault, const Image& image, size_t dependency,
                        const std::function<bool(const MachOImage&)>& fits) const {
  const Image& provider = *image.by_ordinal[dependency];
  const std::string_view name = macho_of(image).dependencies[dependency].name;
  fault.name = file_name(name);
  fault.provider = provider.origin;
  fault.is_provider_certain = true;
  fault.search = places_for({name, &image});
  bool search_leads_elsewhere = false;
  for (auto place = fault.search.rbegin(); place != fault.search.rend(); ++place) {
    // The system's own copy fits what asks for it by its path.
    const bool is_system_copy = place->step == SearchStep::path && m_system.is_in_shared_cache(*place);
    if (!is_system_copy && !m_system.accepts(*place->file)) continue;
    search_leads_elsewhere = place->file->library != &provider.library();
    if (search_leads_elsewhere && (is_system_copy || fits(as_macho(*place->file->library).image())))
      fault.fitting_copy = *place;
  }
  if (!search_leads_elsewhere) return;
  const LoadedObject* first = &provider;
  while (first->parent != nullptr) first = first->parent;
  fault.loaded_for = first->file().path;
}

const LoadFault* DyldProcess::missing_symbols(const Image& image, int ordinal, const Imports& symbols,
                                              bool can_wait) const {
  const Image* provider = ordinal > 0 ? image.by_ordinal[static_cast<size_t>(ordinal) - 1] : nullptr;
  const std::string key = compose("symbol {} {} {} {} {}", symbols.front()->name, symbols.size(), can_wait,
                                  image.file().path, provider != nullptr ? provider->file().path : "");
  return m_system.intern(key, [&] {
    LoadFault fault = fault_of(LoadFault::Kind::missing_symbol, &image);
    fault.fails_on_call = can_wait;
    for (const MachOImport* symbol : symbols) fault.missing.emplace_back(without_underscore(symbol->name));
    if (provider == nullptr) return fault;
    blame(fault, image, static_cast<size_t>(ordinal) - 1,
          [&](const MachOImage& copy) { return copy.find_export(symbols.front()->name).has_value(); });
    using Pair = std::pair<std::string, std::string>;
    fault.nearest = ask(
        m_system.machine().files, provider->file().path,
        {"overload for", compose("{} of {}", fault.missing.front(), fault.missing.size())},
        [&] { return overload_in(macho_of(*provider), fault.missing); },
        [](const Pair& found) { return found.first + " " + found.second; },
        [](std::string_view text) { return Pair(before(text, " "), after(text, " ")); });
    return fault;
  });
}

void DyldProcess::check_symbols(const Image& image, LoadResult& result) const {
  // By the library, or by whether it is a runtime's, and by whether it can wait for the first call.
  std::map<std::pair<int, bool>, Imports> missing;
  for (const MachOImport* import : unresolved_imports(image)) {
    if (!is_surely_missing(image, *import)) continue;
    const int group = import->ordinal > 0                                        ? import->ordinal
                      : host_supplying(without_underscore(import->name)).empty() ? MachOImport::k_flat
                                                                                 : MachOImport::k_program;
    missing[{group, import->is_lazy && result.mode.lazy}].push_back(import);
  }
  for (const auto& [group, symbols] : missing)
    add_once(result.faults, missing_symbols(image, group.first, symbols, group.second));
}

void DyldProcess::check_compatibility(const Image& image, LoadResult& result) const {
  for (size_t i = 0; i < image.by_ordinal.size(); ++i) {
    const Image* provider = image.by_ordinal[i];
    const MachOVersion wanted = macho_of(image).dependencies[i].compatibility_version;
    const auto fits = [&](const MachOImage& copy) { return copy.compatibility_version >= wanted; };
    if (provider == nullptr || wanted == ~MachOVersion{0} || fits(macho_of(*provider)) ||
        !m_system.checks_compatibility_of(macho_of(*provider)))
      continue;
    add_once(result.faults,
             m_system.intern(compose("version {} {}", image.file().path, provider->file().path), [&] {
               LoadFault fault = fault_of(LoadFault::Kind::missing_version, &image);
               fault.missing = {"compatibility version " + version_text(wanted)};
               fault.offered_versions = {"compatibility version " +
                                         version_text(macho_of(*provider).compatibility_version)};
               blame(fault, image, i, fits);
               return fault;
             }));
  }
}

void DyldProcess::bind(LoadResult& result) const {
  for (auto object = result.objects.rbegin(); object != result.objects.rend(); ++object) {
    check_compatibility(static_cast<const Image&>(**object), result);
    check_symbols(static_cast<const Image&>(**object), result);
  }
}

const LoadedObject* DyldProcess::provider_of(const LoadedObject& user, std::string_view symbol) const {
  const MachOImport* import = as_macho(user.library()).find_import(symbol);
  if (import == nullptr) return nullptr;
  if (import->ordinal <= 0) return find_anywhere(import->name).image;
  const std::vector<const Image*>& libraries = static_cast<const Image&>(user).by_ordinal;
  const auto ordinal = static_cast<size_t>(import->ordinal);
  return ordinal <= libraries.size() ? find_in(libraries[ordinal - 1], import->name).image : nullptr;
}

}  // namespace stackmend
