#include "snapshot/recorded_view.h"

#include "base/byte_source.h"
#include "base/text_rows.h"
#include "snapshot/stand_in/stand_in.h"
#include "snapshot/view_questions.h"

namespace stackmend {

using namespace view_questions;

namespace {

// Linux's own limit, which also bounds every walk through the directories.
constexpr size_t k_longest_recorded_path = 4096;
// A short description can ask for a large stand-in.
constexpr size_t k_most_stand_in_bytes = size_t{512} << 20;

// An identity's first half says whether it was recorded, or only made from the path.
enum : uint64_t { k_recorded_identity = 1, k_made_identity = 2 };

bool is_entry_name(std::string_view name) {
  return !contains(name, "/") && !is_one_of(name, {"", ".", ".."});
}

std::vector<TextRow> rows_for(const FileAnswers& recorded, const char* question) {
  const auto found = recorded.answers.find(question);
  return text_rows(found == recorded.answers.end() ? std::string_view() : found->second);
}

}  // namespace

RecordedView::Directory RecordedView::directory_from(const FileAnswers& recorded) {
  Directory directory;
  if (recorded.answers.contains(k_listing)) directory.listing.emplace();
  for (const TextRow& row : rows_for(recorded, k_listing)) {
    if (row.key().empty()) directory.withheld.insert(static_cast<uint16_t>(row.number(3)));
    if (is_entry_name(row.key()))
      directory.listing->push_back({row.text(0), kind_for(row.text(1)), row.marks(2, "link")});
  }
  if (directory.listing) {
    // Masking may change the order, and make two names one.
    std::ranges::stable_sort(*directory.listing, {}, &DirectoryEntry::name);
    const auto same_name = [](const DirectoryEntry& left, const DirectoryEntry& right) {
      return left.name == right.name;
    };
    directory.listing->erase(std::unique(directory.listing->begin(), directory.listing->end(), same_name),
                             directory.listing->end());
  }
  for (const TextRow& row : rows_for(recorded, k_statuses)) {
    FileStatus& status = directory.statuses[row.text(0)];
    if (status.kind == FileKind::absent)
      status = {kind_for(row.text(1)), static_cast<uint64_t>(row.number(2))};
    if (row.number(3) != 0) status.identity = {k_recorded_identity, row.number(3)};
  }
  for (const TextRow& row : rows_for(recorded, k_links))
    directory.links.emplace(row.text(0), row.text(1).substr(0, k_longest_recorded_path));
  return directory;
}

RecordedView::RecordedView(const std::vector<FileAnswers>& files) {
  for (const FileAnswers& file : files) {
    if (file.path.size() > k_longest_recorded_path || !m_files.emplace(file.path, &file).second) continue;
    if (file.answers.contains(k_listing) || file.answers.contains(k_statuses) ||
        file.answers.contains(k_links))
      m_directories.emplace(file.path, directory_from(file));
  }
  for (const FileAnswers& file : files) {
    constexpr size_t k_most_aliases = 64;
    const auto identity = status_in_directory(file.path).value_or(FileStatus()).identity;
    if (identity.first == k_recorded_identity && m_by_identity.count(identity.second) < k_most_aliases)
      m_by_identity.emplace(identity.second, &file);
  }
}

const RecordedView::Directory* RecordedView::directory_at(std::string_view path) const {
  const auto found = m_directories.find(path);
  return found == m_directories.end() ? nullptr : &found->second;
}

const std::string* RecordedView::recall(const std::string& path, const std::string& question) const {
  const auto answer_in = [&](const FileAnswers& file) {
    const auto found = file.answers.find(question);
    return found == file.answers.end() ? nullptr : &found->second;
  };
  const auto own = m_files.find(path);
  if (const std::string* answer = own != m_files.end() ? answer_in(*own->second) : nullptr) return answer;
  const auto identity = status_in_directory(path).value_or(FileStatus()).identity;
  if (identity.first != k_recorded_identity) return nullptr;
  for (auto [alias, end] = m_by_identity.equal_range(identity.second); alias != end; ++alias) {
    if (const std::string* answer = answer_in(*alias->second)) return answer;
  }
  return nullptr;
}

std::optional<FileStatus> RecordedView::status_in_directory(std::string_view path) const {
  const auto [directory_path, name] = directory_and_name(path);
  const Directory* directory = directory_at(directory_path);
  if (directory == nullptr) return std::nullopt;
  if (const auto found = directory->statuses.find(name); found != directory->statuses.end())
    return found->second;
  if (!directory->listing || !is_entry_name(name)) return std::nullopt;
  if (const DirectoryEntry* entry = find_entry(*directory->listing, name)) return FileStatus{entry->kind};
  return directory->withheld.contains(name_digest(name)) ? std::nullopt : std::optional(FileStatus());
}

std::optional<FileStatus> RecordedView::known_status(std::string_view path) const {
  if (path.empty() || path.size() > k_longest_recorded_path) return FileStatus();
  if (const std::optional<FileStatus> own = status_in_directory(path)) return own;
  // Nothing lies below a file, or below what is absent.
  for (std::string_view above = path; (above = directory_and_name(above).first).size() > 1;) {
    const std::optional<FileStatus> status = status_in_directory(above);
    if (!status) continue;
    if (status->kind == FileKind::absent || status->kind == FileKind::file) return FileStatus();
    break;
  }
  return std::nullopt;
}

void RecordedView::note_gap(const std::string& path, bool is_detail) const {
  const std::lock_guard lock(m_gaps_mutex);
  m_gaps.paths.insert(path);
  m_gaps.are_only_details &= is_detail;
}

SnapshotGaps RecordedView::gaps() const {
  const std::lock_guard lock(m_gaps_mutex);
  return m_gaps;
}

void RecordedView::note_unread(const std::string& path, FileKind kind) const {
  const std::optional<FileStatus> known = known_status(path);
  if (!known || (known->kind == kind && recall(path, k_unreadable) == nullptr)) note_gap(path);
}

const std::string& RecordedView::answer(const std::string& path, const Question& question,
                                        const std::function<std::string()>&) const {
  static const std::string nothing;
  if (const std::string* found = recall(path, question.text())) return *found;
  // Every question about a file that is not there has the empty answer.
  if (!path.starts_with('/') ||
      known_status(path).value_or(FileStatus{FileKind::file}).kind != FileKind::absent)
    note_gap(path, question.is_detail);
  return nothing;
}

FileStatus RecordedView::status(const std::string& path) const {
  std::optional<FileStatus> known = known_status(path);
  if (!known) note_gap(path);
  if (!known || known->kind == FileKind::absent) return {};
  if (known->identity.first != k_recorded_identity)
    known->identity = {k_made_identity, std::hash<std::string>()(path)};
  return *known;
}

std::optional<Listing> RecordedView::list(const std::string& directory) const {
  if (const Directory* recorded = directory_at(directory); recorded != nullptr && recorded->listing)
    return recorded->listing;
  note_unread(directory, FileKind::directory);
  return std::nullopt;
}

std::optional<std::string> RecordedView::read(const std::string& path) const {
  if (const std::string* extract = recall(path, k_extract)) return *extract;
  if (const std::string* entries = recall(path, k_ld_cache)) return ld_cache_stand_in(*entries);
  note_unread(path, FileKind::file);
  return std::nullopt;
}

std::optional<MappedFile> RecordedView::map(const std::string& path) const {
  if (const std::string* extract = recall(path, k_extract)) return MappedFile{*extract};
  std::optional<MappedFile> file;
  if (const std::string* description = recall(path, k_binary)) {
    file = m_stand_ins.get(description, [&]() -> std::optional<MappedFile> {
      if (m_stand_in_bytes > k_most_stand_in_bytes) return std::nullopt;
      MappedFile made = hold_bytes(stand_in_for(*description));
      m_stand_in_bytes += made.bytes.size();
      return made;
    });
  }
  if (!file) note_unread(path, FileKind::file);
  return file;
}

std::optional<std::string> RecordedView::link_target(const std::string& path) const {
  const auto [directory_path, name] = directory_and_name(path);
  if (const Directory* directory = directory_at(directory_path)) {
    if (const auto found = directory->links.find(name); found != directory->links.end())
      return found->second.empty() ? std::nullopt : std::optional(found->second);
    const DirectoryEntry* entry = directory->listing ? find_entry(*directory->listing, name) : nullptr;
    if (entry != nullptr && !entry->is_link) return std::nullopt;
  }
  const std::optional<FileStatus> known = known_status(path);
  if (!known || known->kind != FileKind::absent) note_gap(path);
  return std::nullopt;
}

std::optional<std::string> RecordedView::attribute(const std::string& path, const std::string&) const {
  note_gap(path);
  return std::nullopt;
}

}  // namespace stackmend
