#pragma once

#include <deque>
#include <unordered_map>

#include "simulate/elf/elf_system.h"

namespace stackmend {

// A process under glibc's or musl's loader: what is loaded under which names, and whose symbols are visible
// to all.
class ElfProcess : public NativeProcess {
 public:
  explicit ElfProcess(const ElfSystem& system) : m_system(system) {}

  LoadResult start(const std::string& program) override;
  void start_without_program() override;
  void assume_host(std::string_view host) override { m_hosts.push_back(host); }

  using NativeProcess::open;
  LoadResult open(std::string_view name, OpenMode mode, const LoadedObject* caller) override;
  LoadResult try_open(std::string_view name, OpenMode mode) override;
  void accept_failure(const LoadResult& result) override;

  const std::vector<const LoadedObject*>& objects() const override { return m_objects; }
  const LoadedObject* provider_of(const LoadedObject& user, std::string_view symbol) const override;

 private:
  using Scope = std::vector<const LoadedObject*>;
  struct Checkpoint {
    size_t objects, names;
  };
  // The global scope as it was when an object was bound, and the group that was opened with it.
  struct BindingScope {
    size_t global_size = 0;
    std::shared_ptr<const Scope> group;
  };

  Checkpoint checkpoint() const { return {m_objects.size(), m_name_order.size()}; }
  void roll_back(Checkpoint checkpoint);
  void add_name(std::string_view name, const LoadedObject* object);
  LoadedObject* add_object(const Candidate& origin, const LoadedObject* parent, LoadResult& result);
  const LoadedObject* acquire(std::string_view name, const LoadedObject* requester,
                              const LoadedObject* caller, LoadResult& result);
  Scope load_dependencies(Scope group, LoadResult& result);
  void bind(const Scope& group, LoadResult& result);
  void check_versions(const LoadedObject& object, LoadResult& result) const;
  bool may_be_unseen(const ElfImport& import, const LoadedObject& user, const Scope& group) const;
  void check_symbols(const LoadedObject& object, const Scope& group, bool is_incomplete,
                     LoadResult& result) const;
  Scope load(std::string_view name, const LoadedObject* caller, LoadResult& result);

  const ElfSystem& m_system;
  std::deque<LoadedObject> m_storage;  // also holds the objects of loads that were rolled back
  std::deque<LoadedObject*> m_unexpanded;
  const LoadedObject* m_program = nullptr;
  const LoadedObject* m_loader = nullptr;
  Scope m_objects;
  Scope m_global;
  std::unordered_map<std::string, const LoadedObject*> m_names;
  Strings m_name_order;
  std::unordered_map<const LoadedObject*, BindingScope> m_scopes;
  std::unordered_map<std::string, const LoadedObject*> m_failed_names;
  Scope m_failed_global;
  std::vector<std::string_view> m_hosts;
};

}  // namespace stackmend
