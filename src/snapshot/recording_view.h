#pragma once

#include <mutex>
#include <set>
#include <unordered_map>

#include "base/answer_book.h"
#include "base/memo.h"
#include "model/environment.h"
#include "model/snapshot.h"
#include "snapshot/stand_in/stand_in.h"

namespace stackmend {

// Passes another view on, and writes down what a snapshot needs to give the same answers.
class RecordingView : public AnswerBook {
 public:
  explicit RecordingView(const FileView& files) : m_files(files) {}

  FileStatus status(const std::string& path) const override;
  std::optional<Listing> list(const std::string& directory) const override;
  Listing list_matching(const std::string& directory, std::string_view pattern) const override;
  std::optional<std::string> read(const std::string& path) const override;
  std::optional<std::string_view> read_into(const std::string& path, std::string& buffer) const override;
  std::optional<MappedFile> map(const std::string& path) const override;
  // Only within a question, whose answer is what is kept.
  std::shared_ptr<const ByteSource> open_in_parts(const std::string& path) const override {
    return m_files.open_in_parts(path);
  }
  std::optional<std::string> link_target(const std::string& path) const override;
  std::vector<FileStatus> statuses(const std::string& directory,
                                   const std::vector<std::string_view>& names) const override;
  std::optional<std::string> attribute(const std::string& path, const std::string& name) const override {
    return m_files.attribute(path, name);
  }
  std::optional<DeniedAccess> denied_access(const std::string& path) const override {
    return m_files.denied_access(path);
  }

  bool is_recording() const override { return true; }
  const std::string& answer(const std::string& path, const Question& question,
                            const std::function<std::string()>& work_out) const override;

  // Both are for when no thread uses the view any more.
  std::set<std::string> mapped_paths() const;
  // Sorted by path, and not yet masked. This ends the recording.
  std::vector<FileAnswers> take_answers(const Target& target);

 private:
  using AnswersByQuestion = std::map<std::string, std::string>;
  using MappedBytes = std::vector<std::pair<const std::string*, std::string_view>>;  // with their paths

  const std::string& keep(const std::string& path, const std::string& question, std::string answer) const;
  void keep_rows(std::string_view directory, const char* question, std::string_view rows) const;
  void note_contents(const std::string& path, std::optional<std::string_view> bytes) const;
  void note_failure(const std::string& path, FileKind expected) const;
  MappedBytes distinct_mapped_files() const;
  void describe(const MappedBytes& files, const WantedSymbols& wanted);
  void withhold_names(const Target& target);
  std::vector<FileAnswers> sorted_answers();

  const FileView& m_files;
  Memo<std::optional<std::string>> m_links;
  Memo<Listing> m_searched;
  mutable std::mutex m_mutex;
  mutable std::unordered_map<std::string, AnswersByQuestion> m_answers;
  // Held to the end, because the pages that the loaders read are those that get described.
  mutable std::map<std::string, MappedFile> m_mapped;
};

}  // namespace stackmend
