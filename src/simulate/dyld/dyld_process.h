#pragma once

#include <deque>
#include <unordered_map>

#include "simulate/dyld/dyld_system.h"

namespace stackmend {

// A process under dyld. dyld_process.cpp loads its images, and dyld_binding.cpp binds their symbols.
class DyldProcess : public NativeProcess {
 public:
  explicit DyldProcess(const DyldSystem& system) : m_system(system) {}

  LoadResult start(const std::string& program) override;
  void start_without_program() override {}
  void assume_host(std::string_view host) override { m_hosts.push_back(host); }

  using NativeProcess::open;
  LoadResult open(std::string_view name, OpenMode mode, const LoadedObject* caller) override;
  LoadResult try_open(std::string_view name, OpenMode mode) override;
  void accept_failure(const LoadResult& result) override;

  const std::vector<const LoadedObject*>& objects() const override { return m_objects; }
  const LoadedObject* provider_of(const LoadedObject& user, std::string_view symbol) const override;
  LoadFaults later_faults() const override;

 private:
  struct Image : LoadedObject {
    // One for each dependency; null for one that is not there, or whose file is not in view.
    std::vector<const Image*> by_ordinal;
  };
  // Where a symbol is: in an image, nowhere, or possibly in a library that is not in view.
  struct Definition {
    const Image* image = nullptr;
    bool is_possible = false;
  };
  using Imports = std::vector<const MachOImport*>;

  Image* find_loaded(const DyldRequest& request) const;
  Image* add_image(const Candidate& origin, const Image* parent, LoadResult& result);
  bool is_supplied_unseen(const DyldRequest& request, const std::vector<Candidate>& places) const;
  // Null for a library that is not in view; nothing for one that cannot be had.
  std::optional<Image*> acquire(const DyldRequest& request, bool is_weak, LoadResult& result);
  void load_dependencies(Image& image, const LoadedObject* caller, LoadResult& result);
  LoadResult load(std::string_view name, OpenMode mode, const LoadedObject* caller);
  void roll_back(size_t object_count);
  std::vector<Candidate> places_for(const DyldRequest& request) const;
  const LoadFault* refused(const LoadedObject& image) const;
  const LoadFault* unavailable(const DyldRequest& request) const;

  void bind(LoadResult& result) const;
  static Definition find_in(const Image* image, std::string_view symbol);
  static Definition find_in(const Image* image, std::string_view symbol, int& visits_left);
  Definition find_anywhere(std::string_view symbol) const;
  const Imports& unresolved_imports(const Image& image) const;
  bool is_surely_missing(const Image& image, const MachOImport& import) const;
  void check_compatibility(const Image& image, LoadResult& result) const;
  void check_symbols(const Image& image, LoadResult& result) const;
  void blame(LoadFault& fault, const Image& image, size_t dependency,
             const std::function<bool(const MachOImage&)>& fits) const;
  const LoadFault* missing_symbols(const Image& image, int ordinal, const Imports& symbols,
                                   bool can_wait) const;

  const DyldSystem& m_system;
  std::deque<Image> m_storage;  // also holds the images of loads that were rolled back
  std::vector<const LoadedObject*> m_objects;
  std::unordered_map<std::string_view, Image*> m_by_install_name;
  std::unordered_map<const Library*, Image*> m_by_library;
  std::unordered_map<std::string_view, const LoadedObject*> m_failed_names;
  std::vector<const Image*> m_failed;
  std::vector<std::string_view> m_hosts;
};

}  // namespace stackmend
