#pragma once

#include <functional>
#include <memory>

#include "host/file_lock.h"
#include "model/repair_record.h"
#include "repair/file_list.h"

// .stackmend/ in an environment, format 2:
//
//   lock, installer.lock    one repair at a time
//   downloads/, scratch/    only while a repair runs
//   repairs/N/
//     journal.json          the format, and what was done and why
//     state.STATE           an empty file. Renaming it changes the state, which works on a full disk too
//     files                 until `applied`: the footprint as it was, and what is expected (see file_list.h)
//     changes               once the installer has ended: what it changed
//     saved/SLOT            the earlier files
//     reserve               space that is given up for an undo
//     kept/PATH             later changes that an undo replaced
//
// An entry without a state had not changed anything yet.
namespace stackmend {

inline constexpr std::string_view k_journal_directory = ".stackmend";

class Journal {
 public:
  // Touches nothing.
  explicit Journal(std::string environment) : m_environment(std::move(environment)) {}
  ~Journal();

  const std::string& environment() const { return m_environment; }
  bool exists() const;
  // Makes the directory if need be, and holds the lock from then on. Throws RepairError if another repair has
  // it. Waits, after calling `on_wait`, for an installer that has outlived its repair.
  void lock(const std::function<void()>& on_wait);
  // After lock(). Only what `work` starts is waited for in that way: an import that hangs must not bar the
  // undo.
  void run_installers(const std::function<void()>& work) const;

  // The oldest first. Throws InputError for an entry that is damaged or of a later format.
  std::vector<RepairRecord> records() const;
  std::optional<RepairRecord> last_to_undo() const;
  // Whether its installer was seen to end.
  bool has_changes(const RepairRecord& record) const;
  FileRows read_rows(const RepairRecord& record, std::string_view list) const;

  // Gives the record its number and its directory, but no state yet.
  void add(RepairRecord& record) const;
  void write(const RepairRecord& record) const;
  void set_state(RepairRecord& record, RepairRecord::State state) const;
  // Removes what only an undo needs.
  void drop_saved_files(const RepairRecord& record) const;
  void forget(const RepairRecord& record) const;

  std::string path_of(const RepairRecord& record, std::string_view name) const;
  std::string state_file(const RepairRecord& record) const;
  std::string saved_file(const RepairRecord& record, size_t slot) const;
  std::string downloads() const { return directory() + "/downloads"; }
  // Wheels that an earlier plan of the same run has downloaded.
  std::string shelf() const { return downloads() + "/shelf"; }
  std::string scratch() const { return directory() + "/scratch"; }

 private:
  std::string directory() const;
  std::vector<size_t> numbers() const;
  std::optional<RepairRecord::State> state_of(size_t number) const;

  std::string m_environment;
  std::unique_ptr<FileLock> m_lock;
  std::unique_ptr<FileLock> m_installer_lock;
};

// journal.json. Throws InputError with the fault.
RepairRecord parse_repair_record(std::string_view json);

}  // namespace stackmend
