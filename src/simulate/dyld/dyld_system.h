#pragma once

#include <set>

#include "simulate/dyld/macho_library.h"
#include "simulate/loader/loader.h"

namespace stackmend {

// Why macOS refuses a file that is whole and for the right CPU.
enum class Refusal {
  none,
  quarantined,
  not_signed,
  changed_after_signing,
  other_signer,  // the program takes only libraries of its own developer
  duplicate_rpath,
  needs_newer_os,
  may_need_newer_os,  // the file says so, and its wheel's tag does not; it counts as loaded
};

// A request for a library: a dependency of `requester`, or with `is_dlopen` a call that it makes.
struct DyldRequest {
  std::string_view name;
  const LoadedObject* requester = nullptr;
  bool is_dlopen = false;
  const LoadedObject* caller = nullptr;  // of the dlopen that led to the requester
};

// macOS's dyld. dyld_system.cpp has the search, and dyld_policy.cpp what macOS refuses to load.
class DyldSystem : public Loader {
 public:
  DyldSystem(const Machine& machine, const LoaderSetup& setup);

  std::string architecture() const override { return m_cpu; }
  bool accepts(const LibraryFile& file) const override;
  const LibraryFile* locate(std::string_view name, const LibraryFile* requester) const override;
  std::unique_ptr<NativeProcess> new_process() const override;

  // Null unless the program is known, and can run.
  const LoadedObject* program() const { return m_program.origin.file != nullptr ? &m_program : nullptr; }
  LoadedObject object_for(const Candidate& origin, const LoadedObject* parent) const;
  // 0 where it is not known.
  MachOVersion os_version() const { return m_os_version; }
  bool is_under_rosetta() const;
  // Why the program does not heed DYLD_*; empty if it does.
  const std::string& why_variables_are_ignored() const { return m_why_variables_are_ignored; }
  // A DYLD_ variable's entries, as far as the program heeds them.
  Strings entries_of(const std::string& variable) const;

  // Offers every place in dyld's order, until `visit` returns true.
  void search(const DyldRequest& request, const std::function<bool(const Candidate&)>& visit) const;
  bool is_in_shared_cache(const Candidate& place) const;
  // Whether the Mac may have a file in this place, of which only a copied directory is in view.
  bool is_out_of_view(const Candidate& place, const LoadedObject* requester) const;

  Refusal refusal_of(const LibraryFile& file) const;
  // The real paths of those that refusal_of has met, sorted.
  Strings quarantined_files() const;
  // Whether dyld compares this library's compatibility version with the one that is asked for.
  bool checks_compatibility_of(const MachOImage& library) const;

  // What `find` answers for an image among the libraries of `scope`, worked out once.
  const std::vector<const MachOImport*>& unresolved_imports(
      const std::vector<const Library*>& scope,
      const std::function<std::vector<const MachOImport*>()>& find) const;

 private:
  DyldSystem(const Machine& machine, const LoaderSetup& setup, const std::string& cpu);

  const LibraryFile& open_without_case(const std::string& path) const;
  // Empty where it depends on a program that is not known.
  std::string expand(std::string_view path, const LoadedObject* holder) const;
  bool search_rpaths(std::string_view rest, const DyldRequest& request,
                     const std::function<bool(const Candidate&)>& visit) const;
  Strings fallback_directories(const DyldRequest& request, bool is_framework) const;
  void read_program_policy();
  Refusal judge(const LibraryFile& file) const;
  bool is_quarantined(const LibraryFile& file) const;
  bool refuses_duplicate_rpath_in(const MachOImage& image) const;
  bool is_in_wheel_for_this_os(const LibraryFile& file) const;

  std::string m_cpu;
  MachOVersion m_os_version;
  const PythonEnvironment* m_python;
  LoadedObject m_program;
  std::string m_why_variables_are_ignored;
  std::optional<std::string> m_required_team;
  Lazy<std::set<std::string_view>> m_libraries_tagged_for_this_os;
  Memo<Listing> m_listings;
  Memo<std::string> m_real_paths;
  Memo<Refusal, const LibraryFile*> m_refusals;
  Memo<std::vector<const MachOImport*>> m_unresolved;
  mutable std::mutex m_quarantined_mutex;
  mutable Strings m_quarantined;
};

// The first LC_RPATH that an image has twice; empty if none.
std::string_view duplicate_rpath_of(const MachOImage& image);

}  // namespace stackmend
