#pragma once

#include "simulate/loader/library_store.h"

namespace stackmend {

// Why a directory is searched.
enum class SearchStep {
  path,
  rpath,
  library_path,
  runpath,
  cache,
  default_directory,
  // Windows
  own_directory,  // of the DLL that was opened
  program_directory,
  added_directory,  // by os.add_dll_directory
  conda_directory,  // Library\bin and the like
  working_directory,
  path_variable,
};

struct Candidate {
  const LibraryFile* file = nullptr;
  SearchStep step = SearchStep::path;
};

// One reason why the loader refuses a library.
struct LoadFault {
  enum class Kind {
    not_found,
    unfit_file,  // corrupt, unreadable, or for another CPU
    missing_version,
    missing_symbol,
    executable_stack,
    refused,  // by a policy of macOS
  };

  Kind kind = Kind::not_found;
  std::string name;  // the library as it was asked for; empty if no provider could be blamed
  Strings chain;     // from the file that was opened to the one that asks; empty if it is that file itself
  const LibraryFile* requester = nullptr;
  Candidate provider;
  std::vector<Candidate> search;  // every place that the loader tries for `name`, in order
  Candidate fitting_copy;         // one of those, if the provider hides it
  std::string loaded_for;         // the file that had the provider loaded before the requester came

  Strings missing;  // versions, or mangled symbols
  Strings offered_versions;
  // The provider's nearest symbol to one that is missing.
  std::pair<std::string, std::string> nearest;
  // Files show that the symbols belong to the provider, rather than to whoever loads the requester.
  bool is_provider_certain = false;
  bool is_symbol_versioned = false;
  bool is_string_abi_clash = false;
  // The load succeeds, and the first call of a missing function ends the process.
  bool fails_on_call = false;
};

using LoadFaults = std::vector<const LoadFault*>;

}  // namespace stackmend
