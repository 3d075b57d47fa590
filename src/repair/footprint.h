#pragma once

#include <map>

#include "base/os.h"
#include "repair/file_list.h"

namespace stackmend {

// The paths that a repair is going to change, known before its installer starts. They are all that it saves,
// and all that an undo may touch. Every call takes an absolute path, and throws RepairError if a link leads
// it out of the environment, or elsewhere in site-packages.
class Footprint {
 public:
  Footprint(std::string environment, Os os) : m_environment(std::move(environment)), m_os(os) {}

  const std::string& environment() const { return m_environment; }

  // The installer may remove it.
  void add_old(const std::string& path);
  // The installer puts this file or link there.
  void add_new(const std::string& path, const FileFacts& facts, uint32_t checksum);
  // The installer writes it, with contents that are not known beforehand.
  void add_generated(const std::string& path);
  // All in it is the installer's, such as a .dist-info.
  void add_directory(const std::string& path);

  // Sorted, with the directories above them. `after` is what is expected.
  FileRows rows() const;
  const Strings& directories() const { return m_directories; }
  // The files that are there, were not added as old, and would be overwritten with other contents.
  Strings overwritten_files() const;

 private:
  struct Entry {
    FileRow row;
    std::string given_path;
    bool is_old = false;
    bool is_new = false;
  };

  Entry& entry_for(const std::string& path);
  Entry& entry_at(const std::string& inner_path);
  const std::string& resolved_directory(const std::string& directory);

  std::string m_environment;
  Os m_os;
  std::map<std::string, Entry> m_entries;  // in lower case where the system ignores case
  std::map<std::string, std::string> m_resolved;
  Strings m_directories;
};

// Installers add to these whenever they change any package. Once that has happened again, an undo leaves
// them.
bool is_shared_bookkeeping(std::string_view path);

}  // namespace stackmend
