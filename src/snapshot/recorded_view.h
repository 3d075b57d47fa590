#pragma once

#include <set>

#include "base/answer_book.h"
#include "base/memo.h"
#include "model/snapshot.h"

namespace stackmend {

// The files of a snapshot, made of its answers alone: nothing here touches a disk. What was never recorded
// reads as absent, and is noted as a gap.
class RecordedView : public AnswerBook {
 public:
  // The answers may be anything, and must outlive the view.
  explicit RecordedView(const std::vector<FileAnswers>& files);

  FileStatus status(const std::string& path) const override;
  std::optional<Listing> list(const std::string& directory) const override;
  std::optional<std::string> read(const std::string& path) const override;
  std::optional<MappedFile> map(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override;
  std::optional<std::string> attribute(const std::string& path, const std::string& name) const override;

  bool is_recording() const override { return false; }
  const std::string& answer(const std::string& path, const Question& question,
                            const std::function<std::string()>& work_out) const override;

  SnapshotGaps gaps() const;

 private:
  struct Directory {
    std::optional<Listing> listing;
    std::set<uint16_t> withheld;
    std::map<std::string, FileStatus, std::less<>> statuses;
    std::map<std::string, std::string, std::less<>> links;
  };

  static Directory directory_from(const FileAnswers& recorded);
  const Directory* directory_at(std::string_view path) const;
  // Null if there is none, under this path or another one to the same file.
  const std::string* recall(const std::string& path, const std::string& question) const;
  // Nothing if the snapshot does not tell.
  std::optional<FileStatus> status_in_directory(std::string_view path) const;
  std::optional<FileStatus> known_status(std::string_view path) const;
  void note_gap(const std::string& path, bool is_detail = false) const;
  // A gap, unless the path is known not to be readable as this kind.
  void note_unread(const std::string& path, FileKind kind) const;

  std::unordered_map<std::string_view, const FileAnswers*> m_files;
  std::unordered_map<std::string_view, Directory> m_directories;
  std::multimap<uint64_t, const FileAnswers*> m_by_identity;
  Memo<std::optional<MappedFile>, const std::string*> m_stand_ins;
  mutable std::atomic<size_t> m_stand_in_bytes = 0;
  mutable std::mutex m_gaps_mutex;
  mutable SnapshotGaps m_gaps;
};

}  // namespace stackmend
