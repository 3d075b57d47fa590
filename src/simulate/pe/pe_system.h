#pragma once

#include "base/windows_path.h"
#include "simulate/loader/loader.h"
#include "simulate/pe/pe_library.h"

namespace stackmend {

struct DllDirectory {
  std::string path;  // as the disk spells it; empty for a System32 that is not in view
  SearchStep step = SearchStep::path;
};

// The order of one LoadLibrary call, which holds for all that the DLL needs in turn.
using DllOrder = std::vector<DllDirectory>;

// What a program has added to the search while it runs.
struct AddedDllDirectories {
  Strings directories;  // by AddDllDirectory
  Strings path;
};

// Where a search ends.
struct DllChoice {
  Candidate candidate;      // without a file if nothing was found
  bool is_trusted = false;  // Windows or something beside it supplies the DLL, unseen
};

// How the exports of one DLL meet what another imports from it.
struct DllBinding {
  std::vector<PeSymbol> missing;
  std::vector<std::string_view> forwarders;
};

// Windows' loader.
class PeSystem : public Loader {
 public:
  PeSystem(const Machine& machine, const LoaderSetup& setup);

  std::string architecture() const override { return m_architecture; }
  bool accepts(const LibraryFile& file) const override;
  const LibraryFile* locate(std::string_view name, const LibraryFile* requester) const override;
  std::unique_ptr<NativeProcess> new_process() const override;

  const PythonEnvironment* python() const { return m_python; }
  const CaseBlindFinder& finder() const { return m_finder; }

  // `own_directory` is that of the DLL which is opened by its path; else empty.
  DllOrder order_for(const std::string& own_directory, bool searches_path,
                     const AddedDllDirectories& added) const;
  // `name` is in lower case.
  DllChoice search(const std::string& name, const DllOrder& order) const;
  // Every place in that order, whether it has the file or not.
  std::vector<Candidate> places_for(const std::string& name, const DllOrder& order) const;
  // Windows' own DLLs are taken to have what they need.
  bool is_windows_own(const Candidate& candidate) const;
  // The release of Windows that first had a DLL or an API set, if the examined one is older; else empty.
  std::string newer_windows_for(const std::string& name) const;

  const DllBinding& bind(const PeLibrary& user, const PeDependency& dependency,
                         const PeLibrary& provider) const;

 private:
  DllChoice search_system(const std::string& name) const;

  CaseBlindFinder m_finder;
  const PythonEnvironment* m_python;
  std::string m_architecture = "x86_64";
  std::string m_program_directory;
  std::string m_system_directory;  // empty unless Windows' files are in view
  bool m_has_whole_windows = false;
  Strings m_conda_directories;
  Strings m_path;
  Memo<DllBinding> m_bindings;
};

}  // namespace stackmend
