#pragma once

#include <mutex>
#include <set>

#include "model/environment.h"
#include "model/machine.h"
#include "model/snapshot.h"

namespace stackmend {

// Passes another view on, and notes the files that get mapped: the libraries that a simulation opens.
class MappingNotes : public FileView {
 public:
  explicit MappingNotes(const FileView& files) : m_files(files) {}

  FileStatus status(const std::string& path) const override { return m_files.status(path); }
  std::optional<Listing> list(const std::string& folder) const override { return m_files.list(folder); }
  std::optional<std::string> read(const std::string& path) const override { return m_files.read(path); }
  std::optional<MappedFile> map(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override {
    return m_files.link_target(path);
  }
  std::vector<FileStatus> statuses(const std::string& folder,
                                   const std::vector<std::string_view>& names) const override {
    return m_files.statuses(folder, names);
  }
  std::optional<std::string> attribute(const std::string& path, const std::string& name) const override {
    return m_files.attribute(path, name);
  }

  // Once no thread uses the view any more.
  const std::set<std::string>& paths() const { return m_paths; }

 private:
  const FileView& m_files;
  mutable std::mutex m_mutex;
  mutable std::set<std::string> m_paths;
};

// The variables that a snapshot may hold.
Strings saved_variable_names();

// Not yet masked. The environment's own folder is spelt $ENV, so that two copies of one are equal.
Snapshot::Facts gather_snapshot_facts(const Machine& machine, const Target& target,
                                      const PlanMachine& described, const CudaInstalls& installs,
                                      const std::set<std::string>& mapped_files);

}  // namespace stackmend
