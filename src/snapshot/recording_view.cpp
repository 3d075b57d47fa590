#include "snapshot/recording_view.h"

#include <tsl/robin_set.h>

#include "base/format.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "base/text_rows.h"
#include "knowledge/native_facts.h"
#include "probe/interpreter.h"
#include "snapshot/extracts.h"
#include "snapshot/view_questions.h"

namespace stackmend {

using namespace view_questions;

namespace {

// Threads ask in any order, and the same question many times.
std::string sorted_distinct_rows(std::string_view text) {
  std::vector<std::string_view> rows = split_lines(text);
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  std::string kept;
  kept.reserve(text.size());
  for (const std::string_view row : rows) kept.append(row) += '\n';
  return kept;
}

// Equal for two paths to one file. 0 if the identity is unknown.
uint64_t identity_number(const FileStatus& status) {
  if (status.identity == FileStatus().identity) return 0;
  return std::hash<std::string>()(compose("{} {}", status.identity.first, status.identity.second)) >> 16;
}

// Whether a simulation may draw a conclusion from the name alone.
bool is_telling_name(std::string_view name, bool holds_modules) {
  const auto is_library = [&](Os os) { return is_library_name(name, os); };
  if (is_library(Os::macos) || is_library(Os::windows) || is_python_name(name) ||
      lower(name).ends_with(".exe"))
    return true;
  return holds_modules && (name == "EGG-INFO" || is_one_of(name.substr(name.rfind('.') + 1),
                                                           {"py", "pyc", "pth", "dist-info", "egg-info"}));
}

// What is looked for in libraries although no other one imports it.
Strings entry_symbols_for(const std::map<std::string, MappedFile>& files) {
  Strings symbols = {native_facts().openmp.runtime_symbol};
  for (const auto& [path, file] : files) {
    for (const char* prefix : {"PyInit_", "PyModExport_", "init"})
      symbols.push_back(prefix + std::string(before(file_name(path), ".")));
  }
  return symbols;
}

}  // namespace

const std::string& RecordingView::keep(const std::string& path, const std::string& question,
                                       std::string answer) const {
  const std::lock_guard lock(m_mutex);
  return m_answers[path].try_emplace(question, std::move(answer)).first->second;
}

void RecordingView::keep_rows(std::string_view directory, const char* question, std::string_view rows) const {
  const std::string path(directory);
  const std::lock_guard lock(m_mutex);
  m_answers[path][question] += rows;
}

const std::string& RecordingView::answer(const std::string& path, const Question& asked,
                                         const std::function<std::string()>& work_out) const {
  const std::string question = asked.text();
  {
    const std::lock_guard lock(m_mutex);
    const AnswersByQuestion& known = m_answers[path];
    if (const auto found = known.find(question); found != known.end()) return found->second;
  }
  return keep(path, question, work_out());
}

FileStatus RecordingView::status(const std::string& path) const {
  const FileStatus found = m_files.status(path);
  const auto [directory, name] = directory_and_name(path);
  std::string row;
  add_row(row, {name, letter_for(found.kind), found.kind == FileKind::file ? found.size : 0,
                identity_number(found)});
  keep_rows(directory, k_statuses, row);
  return found;
}

// Those who ask for many at once want no identities, which would not pack.
std::vector<FileStatus> RecordingView::statuses(const std::string& directory,
                                                const std::vector<std::string_view>& names) const {
  std::vector<FileStatus> found = m_files.statuses(directory, names);
  std::string rows;
  for (size_t i = 0; i < names.size(); ++i)
    add_row(rows, {names[i], letter_for(found[i].kind), found[i].kind == FileKind::file ? found[i].size : 0});
  keep_rows(directory, k_statuses, rows);
  return found;
}

std::optional<std::string> RecordingView::link_target(const std::string& path) const {
  return m_links.get(path, [&] {
    std::optional<std::string> target = m_files.link_target(path);
    const auto [directory, name] = directory_and_name(path);
    std::string row;
    add_row(row, {name, target.value_or("")});
    keep_rows(directory, k_links, row);
    return target;
  });
}

// The system's large directories are searched for many patterns.
Listing RecordingView::list_matching(const std::string& directory, std::string_view pattern) const {
  Listing matching;
  std::ranges::copy_if(m_searched.get(directory, [&] { return list(directory).value_or(Listing()); }),
                       std::back_inserter(matching),
                       [&](const DirectoryEntry& entry) { return is_named_by(pattern, entry.name); });
  return matching;
}

void RecordingView::note_failure(const std::string& path, FileKind expected) const {
  if (status(path).kind == expected) keep(path, k_unreadable, "");
}

std::optional<Listing> RecordingView::list(const std::string& directory) const {
  std::optional<Listing> listing = m_files.list(directory);
  if (!listing) {
    note_failure(directory, FileKind::directory);
    return listing;
  }
  answer(directory, {k_listing}, [&] {
    std::string rows;
    for (const DirectoryEntry& entry : *listing)
      add_row(rows, {entry.name, letter_for(entry.kind), entry.is_link ? "link" : ""});
    return rows;
  });
  return listing;
}

void RecordingView::note_contents(const std::string& path, std::optional<std::string_view> bytes) const {
  if (!bytes) return note_failure(path, FileKind::file);
  if (path == "/etc/ld.so.cache") keep(path, k_ld_cache, describe_ld_cache(*bytes));
  if (std::optional<std::string> extract = extract_of(path, *bytes, m_files))
    keep(path, k_extract, std::move(*extract));
}

std::optional<std::string> RecordingView::read(const std::string& path) const {
  std::optional<std::string> bytes = m_files.read(path);
  note_contents(path, bytes);
  return bytes;
}

std::optional<std::string_view> RecordingView::read_into(const std::string& path, std::string& buffer) const {
  const std::optional<std::string_view> bytes = m_files.read_into(path, buffer);
  note_contents(path, bytes);
  if (!bytes) return bytes;
  // The reader knows the size now and will not ask for it, but one who gets only its answers will.
  const auto [directory, name] = directory_and_name(path);
  std::string row;
  add_row(row, {name, letter_for(FileKind::file), bytes->size()});
  keep_rows(directory, k_statuses, row);
  return bytes;
}

std::optional<MappedFile> RecordingView::map(const std::string& path) const {
  std::optional<MappedFile> file = m_files.map(path);
  if (!file) note_failure(path, FileKind::file);
  const std::lock_guard lock(m_mutex);
  if (file) m_mapped.try_emplace(path, *file);
  return file;
}

std::set<std::string> RecordingView::mapped_paths() const {
  std::set<std::string> paths;
  for (const auto& [path, file] : m_mapped) paths.insert(path);
  return paths;
}

// Each once, under whatever names it was mapped, and the largest first.
RecordingView::MappedBytes RecordingView::distinct_mapped_files() const {
  MappedBytes files;
  std::set<std::pair<uint64_t, uint64_t>> identities;
  for (const auto& [path, file] : m_mapped) {
    if (identities.insert(status(path).identity).second) files.emplace_back(&path, file.bytes);
  }
  std::ranges::stable_sort(files, std::greater(), [](const auto& each) { return each.second.size(); });
  return files;
}

void RecordingView::describe(const MappedBytes& files, const WantedSymbols& wanted) {
  parallel_for(files.size(), [&](size_t i) {
    const auto& [path, bytes] = files[i];
    std::optional<std::string> extract = extract_of(*path, bytes, m_files);
    extract ? keep(*path, k_extract, std::move(*extract))
            : keep(*path, k_binary, describe_binary(bytes, wanted));
  });
}

// Outside Python's own directories a listing is the user's business, so only the names that matter stay.
void RecordingView::withhold_names(const Target& target) {
  Strings whole;
  Strings with_modules;
  if (target.python) {
    using Origin = PathEntry::Origin;
    for (const PathEntry& entry : target.python->search_path) {
      const bool is_users = includes(
          std::vector{Origin::working_directory, Origin::pythonpath, Origin::pth_file}, entry.origin);
      (is_users ? with_modules : whole).push_back(entry.directory);
    }
    for (const auto& [name, path] : target.python->mapped_modules)
      with_modules.emplace_back(parent_path(path));
  }
  // A pattern with several wildcards passes through directories about which it asks nothing.
  tsl::robin_set<std::string_view> on_the_way;
  for (const auto& [path, answers] : m_answers) {
    // What lies inside site-packages is never withheld.
    const std::string_view outer = std::string_view(path).substr(0, path.find('/', path.find("-packages/")));
    for (std::string_view part = outer; on_the_way.insert(part).second;)
      part = directory_and_name(part).first;
  }
  for (auto& [path, answers] : m_answers) {
    const std::string& directory = path;
    const auto holds_it = [&](const std::string& top) {
      return directory == top || is_inside(directory, top);
    };
    const auto listing = answers.find(k_listing);
    if (listing == answers.end() || contains(directory, "-packages") || std::ranges::any_of(whole, holds_it))
      continue;
    std::set<std::string> asked;
    for (const char* question : {k_statuses, k_links}) {
      if (!answers.contains(question)) continue;
      for (const TextRow& row : text_rows(answers[question])) asked.insert(row.text(0));
    }
    const bool holds_modules = std::ranges::any_of(with_modules, holds_it);
    std::string rows;
    std::set<uint16_t> withheld;
    for (const TextRow& row : text_rows(listing->second)) {
      const std::string name = row.text(0);
      if (asked.contains(name) || is_telling_name(name, holds_modules) ||
          on_the_way.contains(join_path(directory, name))) {
        add_row(rows, {name, row.text(1), row.text(2)});
      } else {
        withheld.insert(name_digest(name));
      }
    }
    for (const uint16_t digest : withheld) add_row(rows, {"", "", "", digest});
    listing->second = std::move(rows);
  }
}

std::vector<FileAnswers> RecordingView::take_answers(const Target& target) {
  const MappedBytes mapped = distinct_mapped_files();
  std::vector<SymbolRequests> requests(mapped.size());
  parallel_for(mapped.size(), [&](size_t i) { requests[i] = symbol_requests_of(mapped[i].second); });
  const Strings entries = entry_symbols_for(m_mapped);
  WantedSymbols wanted;
  TaskQueue preparing;
  preparing.add([&] {
    wanted.add({.names = {entries.begin(), entries.end()}});
    for (const SymbolRequests& each : requests) wanted.add(each);
  });
  preparing.add([&] { withhold_names(target); });
  preparing.run();
  describe(mapped, wanted);
  return sorted_answers();
}

std::vector<FileAnswers> RecordingView::sorted_answers() {
  std::vector<FileAnswers> files;
  files.reserve(m_answers.size());
  for (auto& [path, answers] : m_answers) {
    // The GPUs are kept as they were found, without the bus that they are on.
    if (!path.starts_with("/sys/") && !path.starts_with("/proc/driver/"))
      files.push_back({path, std::move(answers)});
  }
  std::vector<std::string*> gathered;
  for (FileAnswers& file : files) {
    for (const char* question : {k_statuses, k_links}) {
      if (const auto found = file.answers.find(question); found != file.answers.end())
        gathered.push_back(&found->second);
    }
  }
  // The answers keep their addresses while the files change places.
  TaskQueue queue;
  queue.add([&] { std::ranges::sort(files, {}, &FileAnswers::path); });
  queue.add([&] {
    for (std::string* rows : gathered) *rows = sorted_distinct_rows(*rows);
  });
  queue.run();
  return files;
}

}  // namespace stackmend
