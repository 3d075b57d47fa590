// The part of load_causes.h for a library that loads, but lacks a version or a symbol.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/load_causes.h"
#include "formats/cxx_symbol.h"
#include "knowledge/native_facts.h"
#include "knowledge/windows_facts.h"

namespace stackmend {
namespace {

// "GLIBCXX" and 3.4.30 for "GLIBCXX_3.4.30"
std::pair<std::string_view, std::optional<Version>> split_version(std::string_view name) {
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  return {name.substr(0, digits), Version::parse(name.substr(digits))};
}

template <typename Names>
std::string newest_like(std::string_view wanted, const Names& names) {
  std::string_view newest;
  for (const std::string_view name : names) {
    if (split_version(name).first == split_version(wanted).first &&
        (newest.empty() || split_version(name).second > split_version(newest).second))
      newest = name;
  }
  return std::string(newest);
}

// "c10::Device::str" for MSVC's "?str@Device@c10@@QEBA...". Empty for operators, templates and other names.
std::string msvc_name(std::string_view symbol) {
  const std::string_view scopes = before(after(symbol, "?"), "@@");
  if (!symbol.starts_with('?') || contains(scopes, "?")) return "";
  std::string name;
  for (const std::string_view part : split(scopes, '@')) {
    // A digit refers back to an earlier part.
    if (part.empty() || is_digit(part[0])) return "";
    name = std::string(part) + (name.empty() ? "" : "::" + name);
  }
  return name;
}

std::string short_symbol(const std::string& symbol) {
  if (std::string name = msvc_name(symbol); !name.empty()) return name;
  constexpr size_t k_longest = 90;
  const std::string whole = demangle(symbol);
  const std::string shown = whole.size() <= k_longest ? whole : std::string(before(whole, "("));
  return shown.size() <= k_longest ? shown : shown.substr(0, k_longest) + "...";
}

void describe_missing_version(LoadCause& cause, const LoadFault& fault, const std::string& user,
                              const LoadContext& context) {
  const std::string& path = fault.provider.file->path;
  const std::string needed = newest_like(fault.missing.back(), fault.missing);
  const std::string offered = newest_like(needed, fault.offered_versions);
  Finding& finding = cause.finding;
  finding.code = needed.starts_with("GLIBC_") ? Code::os_too_old : Code::symbol_version;
  finding.summary =
      compose("{} is too old: it lacks {}, which {} needs", context.describe(path), needed, user);
  finding.evidence.push_back(
      {.text = offered.empty() ? "has no such version" : "goes up to " + offered, .path = path});
  cause.symptom = compose("{} needs {}", user, needed);
  if (finding.code == Code::os_too_old) {
    if (cause.user != nullptr) {
      finding.remedies.push_back(
          context.advisor->downgrade(*cause.user, "one that is built for this system's glibc"));
    }
    finding.remedies.push_back(
        {"use a newer system or container, or build it here from source; never replace glibc by hand"});
  } else if (cause.provider != nullptr) {
    finding.remedies.push_back(context.advisor->upgrade(
        *cause.provider, compose("upgrade {} to a version that has {}", cause.provider->name, needed)));
  } else {
    finding.remedies.push_back(
        {compose("install a {} that has {}, and put it first on the search path", fault.name, needed)});
  }
}

void describe_missing_python_api(LoadCause& cause, const LoadFault& fault, const std::string& user,
                                 const LoadContext& context) {
  const std::string python = context.advisor != nullptr
                                 ? "Python " + context.advisor->environment().interpreter.version.text()
                                 : "this Python";
  cause.finding.code = Code::python_abi;
  cause.finding.subject =
      cause.user != nullptr ? cause.user->name : std::string(file_name(fault.requester->path));
  cause.finding.summary = compose("{} was built for another Python: it needs {}, which {} lacks", user,
                                  fault.missing.front(), python);
  cause.key = damage_key(cause.user, fault.requester->path);
  cause.provider = cause.user;
  cause.finding.remedies.push_back(cause.user != nullptr ? context.advisor->reinstall(*cause.user)
                                                         : Remedy{"build it again with " + python});
}

void advise_on_symbols(LoadCause& cause, const LoadFault& fault, const LoadContext& context) {
  std::vector<Remedy>& remedies = cause.finding.remedies;
  const std::string user =
      cause.user != nullptr ? cause.user->name : std::string(file_name(fault.requester->path));
  if (cause.provider != nullptr && cause.provider == cause.user) {
    remedies.push_back(context.advisor->reinstall(*cause.provider));
  } else if (fault.is_string_abi_clash) {
    remedies.push_back(
        {compose("build {} again with -D_GLIBCXX_USE_CXX11_ABI={}, or install a build of it for that ABI",
                 user, uses_cxx11_abi(fault.nearest.second) ? 1 : 0)});
  } else if (cause.provider != nullptr && fault.is_symbol_versioned) {
    remedies.push_back(
        context.advisor->upgrade(*cause.provider, compose("upgrade {}", cause.provider->name)));
  } else if (!fault.name.empty()) {
    const std::string provider = cause.provider != nullptr ? cause.provider->label() : fault.name;
    remedies.push_back(
        {compose("install the build of {} for {}, or build it again against that", user, provider)});
  } else {
    remedies.push_back({compose("build {} again, linked to the library that defines the symbol", user)});
  }
}

void describe_missing_symbols(LoadCause& cause, const LoadFault& fault, const std::string& user,
                              const LoadContext& context) {
  const std::string& shown = fault.nearest.first.empty() ? fault.missing.front() : fault.nearest.first;
  const std::string symbols =
      short_symbol(shown) +
      (fault.missing.size() > 1 ? " and " + count_of(fault.missing.size() - 1, "more symbol") : "");
  Finding& finding = cause.finding;
  finding.code = fault.is_string_abi_clash ? Code::cxx_abi_mismatch : Code::symbol_not_found;
  cause.symptom = compose("{} needs {}", user, symbols);
  if (fault.provider.file == nullptr) {
    finding.subject = file_name(fault.requester->path);
    finding.summary = compose("{} needs {}, which no loaded library defines", user, symbols);
  } else if (const std::string provider = context.describe(fault.provider.file->path);
             fault.is_string_abi_clash) {
    const auto abi = [](const std::string& symbol) {
      return uses_cxx11_abi(symbol) ? "the C++11" : "the old";
    };
    finding.summary = compose("{} was built with {} string ABI and {} with {} one, so {} is not found", user,
                              abi(shown), provider, abi(fault.nearest.second), short_symbol(shown));
  } else {
    finding.summary = compose("{} lacks {}, which {} was built to use", provider, symbols, user);
    if (!fault.is_provider_certain) finding.confidence = Confidence::likely;
  }
  finding.evidence.push_back(
      {.text = "needs " + demangle(shown) + (shown.starts_with("_Z") ? " (" + shown + ")" : ""),
       .path = fault.requester->path});
  if (fault.provider.file != nullptr) {
    finding.evidence.push_back({.text = fault.nearest.second.empty()
                                            ? "is the library that gets loaded"
                                            : "has " + demangle(fault.nearest.second) + " instead",
                                .path = fault.provider.file->path});
  }
  constexpr size_t k_symbols_listed = 5;
  Strings others;
  for (const std::string& symbol : fault.missing) {
    if (symbol != shown) others.push_back(others.size() <= k_symbols_listed ? short_symbol(symbol) : "");
  }
  if (!others.empty()) finding.evidence.push_back({"also missing: " + list_some(others, k_symbols_listed)});
  if (fault.fails_on_call)
    finding.effect = "it loads, and the first call of a missing function ends the process";
  advise_on_symbols(cause, fault, context);
}

}  // namespace

LoadCause describe_stale_library(const LoadFault& fault, const LoadContext& context) {
  LoadCause cause;
  const std::string user = context.describe(fault.requester->path);
  cause.user = context.owner_of(fault.requester->path);
  if (fault.provider.file != nullptr) cause.provider = context.owner_of_contents(fault.provider.file->path);
  cause.finding.subject = cause.provider != nullptr ? cause.provider->name : fault.name;
  cause.key = "stale " + (cause.provider != nullptr        ? cause.provider->key
                          : fault.provider.file != nullptr ? fault.provider.file->path
                                                           : fault.requester->path);
  if (fault.kind == LoadFault::Kind::missing_version) {
    describe_missing_version(cause, fault, user, context);
  } else if (fault.provider.file == nullptr
                 ? host_supplying(fault.missing.front()) == "Python"
                 : context.advisor != nullptr && !python_of_dll(lower(fault.name)).empty()) {
    describe_missing_python_api(cause, fault, user, context);
  } else {
    describe_missing_symbols(cause, fault, user, context);
  }
  return cause;
}

}  // namespace stackmend
