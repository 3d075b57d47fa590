#include "repair/journal.h"

#include <nlohmann/json.hpp>

#include <thread>

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/url.h"
#include "host/disk_view.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

constexpr auto k_longest_wait_for_installer = std::chrono::minutes(10);

}  // namespace

RepairRecord parse_repair_record(std::string_view json) {
  try {
    const auto document = nlohmann::json::parse(json);
    const int format = document.at("format").get<int>();
    if (format < 1 || format > k_journal_format) {
      throw InputError(
          compose("has format {}, and this stackmend reads up to format {}; use the version that wrote it",
                  format, k_journal_format));
    }
    const auto list = [&](const char* key, bool is_expected) {
      return is_expected ? document.at(key).get<Strings>() : Strings();
    };
    RepairRecord record{.format = format,
                        .started = document.at("started").get<int64_t>(),
                        .faults = list("faults", true),
                        .steps = list("steps", true),
                        .directories = list("directories", format > 1),
                        .installed = list("installed", format > 1),
                        .imports = list("imports", format > 1),
                        .scope = list("scope", format == 1)};
    record.is_proven_by_command = document.value("proof", "") == "command";
    for (std::string& directory : record.directories) directory = percent_decoded(directory);
    // The undo of an interrupted repair removes what is new in these directories.
    if (!std::ranges::all_of(record.directories, stays_inside) ||
        !std::ranges::all_of(record.scope, stays_inside))
      throw InputError("is damaged");
    for (const auto& each : document.at("packages")) {
      const auto text = [&](const char* key) { return each.at(key).get<std::string>(); };
      record.packages.push_back({text("name"), text("from"), text("to"), text("tool")});
    }
    for (const auto& each : document.value("marks", nlohmann::json::array())) {
      const auto bytes = [&](const char* key) { return percent_decoded(each.at(key).get<std::string>()); };
      record.marks.push_back({bytes("holder"), bytes("value"), each.at("apple_double").get<bool>()});
      // An undo replaces such a file, wherever it lies.
      const LiftedMark& mark = record.marks.back();
      if (mark.holder.find('\0') != std::string::npos ||
          (mark.is_apple_double && !file_name(mark.holder).starts_with("._")))
        throw InputError("is damaged");
    }
    return record;
  } catch (const nlohmann::json::exception&) {
    throw InputError("is damaged");
  }
}

Journal::~Journal() {
  if (!m_installer_lock) return;
  remove_tree(scratch());
  remove_tree(downloads());
  m_installer_lock->release();
}

std::string Journal::directory() const { return join_path(m_environment, k_journal_directory); }

bool Journal::exists() const { return facts_of(directory()).kind != FileFacts::Kind::absent; }

void Journal::lock(const std::function<void()>& on_wait) {
  if (m_installer_lock) return;
  make_directories(directory());
  if (facts_of(directory()).kind != FileFacts::Kind::directory)
    throw RepairError(compose("{} is not a directory, and the journal belongs there", directory()));
  m_lock = std::make_unique<FileLock>(directory() + "/lock");
  if (!m_lock->try_take())
    throw RepairError(compose("another repair or undo is at work in {}; wait for it to end", m_environment));
  auto inherited = std::make_unique<FileLock>(directory() + "/installer.lock");
  const auto deadline = std::chrono::steady_clock::now() + k_longest_wait_for_installer;
  for (bool is_first = true; !inherited->try_take(); is_first = false) {
    if (is_first) on_wait();
    if (std::chrono::steady_clock::now() > deadline) {
      throw RepairError(
          compose("a program that an interrupted repair started still holds {}/installer.lock", directory()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  m_installer_lock = std::move(inherited);
  remove_tree(downloads());
}

void Journal::run_installers(const std::function<void()>& work) const {
  m_installer_lock->share_with_children(true);
  try {
    work();
  } catch (...) {
    m_installer_lock->share_with_children(false);
    throw;
  }
  m_installer_lock->share_with_children(false);
}

std::string Journal::path_of(const RepairRecord& record, std::string_view name) const {
  return compose("{}/repairs/{}/{}", directory(), record.number, name);
}

std::string Journal::state_file(const RepairRecord& record) const {
  return path_of(record, compose("state.{}", name_of(record.state)));
}

std::string Journal::saved_file(const RepairRecord& record, size_t slot) const {
  return path_of(record, compose("saved/{}", slot));
}

std::vector<size_t> Journal::numbers() const {
  std::vector<size_t> found;
  for (const std::string& name : names_in(directory() + "/repairs")) {
    const long long number = parse_number(name).value_or(0);
    if (number > 0) found.push_back(static_cast<size_t>(number));
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::optional<RepairRecord::State> Journal::state_of(size_t number) const {
  for (const std::string& name : names_in(path_of({.number = number}, ""))) {
    if (!name.starts_with("state.")) continue;
    const auto found = std::find(k_repair_state_names.begin(), k_repair_state_names.end(), after(name, "."));
    if (found == k_repair_state_names.end())
      throw InputError(
          compose("{} is not a state that this stackmend knows", path_of({.number = number}, name)));
    return static_cast<RepairRecord::State>(found - k_repair_state_names.begin());
  }
  return std::nullopt;
}

std::vector<RepairRecord> Journal::records() const {
  std::vector<RepairRecord> found;
  for (const size_t number : numbers()) {
    const std::optional<RepairRecord::State> state = state_of(number);
    if (!state) continue;
    const std::string path = path_of({.number = number}, "journal.json");
    try {
      found.push_back(parse_repair_record(DiskView().read(path).value_or("")));
    } catch (const InputError& error) {
      throw InputError(compose("the journal {} {}", path, error.what()));
    }
    found.back().number = number;
    found.back().state = *state;
  }
  return found;
}

std::optional<RepairRecord> Journal::last_to_undo() const {
  std::vector<RepairRecord> all = records();
  std::erase_if(all, [](const RepairRecord& each) { return !each.can_be_undone(); });
  return all.empty() ? std::nullopt : std::optional(all.back());
}

bool Journal::has_changes(const RepairRecord& record) const {
  return record.state == RepairRecord::State::applied ||
         facts_of(path_of(record, "changes")).kind != FileFacts::Kind::absent;
}

FileRows Journal::read_rows(const RepairRecord& record, std::string_view list) const {
  const std::string path = path_of(record, list);
  std::optional<FileRows> rows = parse_file_rows(DiskView().read(path).value_or(""));
  if (!rows) throw InputError(compose("the journal's list {} is gone or damaged; nothing was changed", path));
  return std::move(*rows);
}

void Journal::add(RepairRecord& record) const {
  record.number = 1;
  for (const size_t number : numbers()) {
    // What a kill left behind, before a repair began or after it was taken back.
    const std::optional<RepairRecord::State> state = state_of(number);
    if (!state || !RepairRecord{.state = *state}.can_be_undone()) drop_saved_files({.number = number});
    if (!state) forget({.number = number});
    if (state || facts_of(path_of({.number = number}, "")).kind != FileFacts::Kind::absent)
      record.number = number + 1;
  }
  make_directories(path_of(record, "saved"));
  record.started = facts_of(path_of(record, "saved")).written;
}

void Journal::write(const RepairRecord& record) const {
  nlohmann::json document = {{"format", k_journal_format}, {"stackmend", STACKMEND_VERSION},
                             {"started", record.started},  {"faults", record.faults},
                             {"steps", record.steps},      {"installed", record.installed},
                             {"imports", record.imports}};
  if (record.is_proven_by_command) document["proof"] = "command";
  document["directories"] = nlohmann::json::array();
  for (const std::string& directory : record.directories)
    document["directories"].push_back(with_escapes(directory));
  document["packages"] = nlohmann::json::array();
  for (const ChangedPackage& each : record.packages) {
    document["packages"].push_back(
        {{"name", each.name}, {"from", each.from}, {"to", each.to}, {"tool", each.tool}});
  }
  for (const LiftedMark& mark : record.marks) {
    document["marks"].push_back({{"holder", with_escapes(mark.holder)},
                                 {"value", with_escapes(mark.value)},
                                 {"apple_double", mark.is_apple_double}});
  }
  write_whole_file(
      path_of(record, "journal.json"),
      document.dump(2, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace) + "\n");
}

void Journal::set_state(RepairRecord& record, RepairRecord::State state) const {
  const std::string path = state_file({.number = record.number, .state = state});
  flush_directory(path_of(record, ""));
  if (!state_of(record.number)) {
    write_whole_file(path, "");
    flush_directory(directory() + "/repairs");
  } else if (state != record.state) {
    move_file(state_file(record), path);
  }
  record.state = state;
  flush_directory(path_of(record, ""));
}

void Journal::drop_saved_files(const RepairRecord& record) const {
  for (const char* name : {"saved", "files", "changes", "reserve"}) remove_tree(path_of(record, name));
}

void Journal::forget(const RepairRecord& record) const {
  remove_file(state_file(record));
  drop_saved_files(record);
  remove_tree(path_of(record, "journal.json"));
  remove_drafts(path_of(record, ""));
  remove_if_empty(path_of(record, ""));
}

}  // namespace stackmend
