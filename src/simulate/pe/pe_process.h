#pragma once

#include <deque>
#include <unordered_map>

#include "simulate/pe/pe_system.h"

namespace stackmend {

// A Windows process. Each import names its DLL, and the first DLL to be loaded under a name serves all who
// ask for that name later.
//
// pe_process.cpp loads, and pe_faults.cpp describes what goes wrong.
class PeProcess : public NativeProcess {
 public:
  explicit PeProcess(const PeSystem& system) : m_system(system) {}

  LoadResult start(const std::string& program) override;
  void start_without_program() override {}
  void assume_host(std::string_view host) override { m_assumes_python |= host == "Python"; }

  using NativeProcess::open;
  LoadResult open(std::string_view name, OpenMode mode, const LoadedObject* caller) override;
  LoadResult try_open(std::string_view name, OpenMode mode) override;
  void accept_failure(const LoadResult& result) override;
  void add_directory(const std::string& directory, SearchStep step) override;

  const std::vector<const LoadedObject*>& objects() const override { return m_objects; }
  const LoadedObject* provider_of(const LoadedObject& user, std::string_view symbol) const override;
  LoadFaults later_faults() const override;

 private:
  // One call of LoadLibrary.
  struct Load {
    DllOrder order;
    LoadResult result;
  };

  LoadResult load(std::string_view name, OpenMode mode);
  void roll_back(size_t object_count);
  const LoadedObject* find_loaded(const std::string& name) const;
  // These give null for a DLL that is taken on trust, and for a fault, which they add to the load.
  const LoadedObject* acquire(std::string_view name, const LoadedObject* requester, Load& load);
  const LoadedObject* map(const Candidate& origin, const LoadedObject* parent, Load& load);
  void follow(std::string_view forwarder, const LoadedObject& from, Load& load, int depth);
  bool is_assumed_python(const std::string& name) const;
  bool may_be_installed_unseen(const std::string& name, const LoadedObject* requester) const;

  const LoadFault* unavailable(std::string_view name, const LoadedObject* requester, const Candidate& found,
                               const DllOrder& order, bool is_delayed = false) const;
  const LoadFault* missing_symbols(const LoadedObject& requester, const LoadedObject& provider,
                                   const std::vector<PeSymbol>& symbols, const DllOrder& order,
                                   bool is_delayed = false) const;
  void blame(LoadFault& fault, const LoadedObject& provider, const DllOrder& order,
             const std::function<bool(const PeFile&)>& fits) const;
  const LoadFault* delay_load_fault(const LoadedObject& user, const PeDependency& dependency) const;
  const LoadFault* old_runtime_fault(const LoadedObject& user) const;

  const PeSystem& m_system;
  std::deque<LoadedObject> m_storage;  // also holds the objects of loads that were rolled back
  std::vector<const LoadedObject*> m_objects;
  std::unordered_map<std::string, const LoadedObject*> m_names;  // in lower case
  std::unordered_map<std::string, const LoadedObject*> m_failed_names;
  AddedDllDirectories m_added;
  bool m_assumes_python = false;
};

// A name as the loader completes it: ".dll" is added unless it has an extension.
std::string completed_dll_name(std::string_view name);

}  // namespace stackmend
