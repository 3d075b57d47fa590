#pragma once

#include <cstdint>
#include <map>

#include "base/text.h"
#include "model/rule.h"

namespace stackmend {

// Only files that were uploaded before this time may be chosen.
struct UploadCutoff {
  std::optional<int64_t> time;  // in seconds since 1970; nothing lifts a more general cutoff
  Rule rule;
};

// Where one index differs from the others.
struct IndexTraits {
  bool is_flat = false;  // one list of all files, and no page for each project
  std::vector<int> absent_statuses;
  std::optional<UploadCutoff> cutoff;
};

// What the build of an sdist has to obey in fetching its own requirements, besides the indexes.
struct BuildSettings {
  std::map<std::string, std::string> pip_options;
  Strings uv_constraints;
  std::map<std::string, Strings> uv_lists;  // such as no-build-package
  Strings uv_switches;                      // such as no-build-isolation
};

// Where releases come from, and how to get there. Addresses may hold credentials.
struct IndexSettings {
  // By uv's names. pip's way is the last.
  enum class Strategy { first_index, unsafe_first_match, unsafe_best_match };

  Strings indexes;                            // the main one last
  Strings find_links;                         // directories, files and pages
  std::map<std::string, IndexTraits> traits;  // by address
  std::map<std::string, std::string>
      tied_indexes;  // by package: the only place that it may come from, if any
  // By package: the index that a lock file names. It stands in for `indexes`.
  std::map<std::string, std::string> locked_indexes;
  Strategy strategy = Strategy::unsafe_best_match;
  std::optional<UploadCutoff> cutoff;
  std::map<std::string, UploadCutoff> package_cutoffs;
  bool offline = false;
  Strings logins;         // further addresses, of which only the credentials count
  Strings trusted_hosts;  // may be asked over plain HTTP
  std::string proxy;
  std::string certificates;
  std::string client_certificate;
  int timeout_seconds = 15;
  int retries = 3;
  BuildSettings build;
};

}  // namespace stackmend
