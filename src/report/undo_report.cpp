#include "report/undo_report.h"

#include <nlohmann/json.hpp>

#include <chrono>

#include "base/format.h"
#include "report/json_report.h"

namespace stackmend {
namespace {

constexpr size_t k_later_changes_shown = 8;

// ISO 8601, in UTC.
std::string start_of(const RepairRecord& record) {
  const std::chrono::sys_seconds time{std::chrono::seconds(record.started / 1'000'000'000)};
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const auto seconds = (time - midnight).count();
  return compose("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), seconds / 3600,
                 seconds / 60 % 60, seconds % 60);
}

void write_record(const RepairRecord& record, Page& page) {
  page.write(compose("repair {}", record.number), Ink::strong)
      .wrap(compose(", {}: {}", start_of(record),
                    record.is_unfinished() ? "unfinished" : name_of(record.state)));
  for (const std::string& fault : record.faults) page.write("  for: ", Ink::blue).wrap(fault);
  for (const std::string& step : record.steps) page.write("  did: ", Ink::blue).wrap(step);
}

void write_paths(const Strings& paths, Page& page) {
  for (size_t i = 0; i < std::min(paths.size(), k_later_changes_shown); ++i)
    page.write("  " + paths[i]).end_line();
  if (paths.size() > k_later_changes_shown)
    page.write(compose("  ... and {} more", paths.size() - k_later_changes_shown), Ink::faint).end_line();
}

nlohmann::ordered_json record_json(const RepairRecord& record) {
  nlohmann::ordered_json json = {{"number", record.number},
                                 {"state", name_of(record.state)},
                                 {"started", start_of(record)},
                                 {"faults", record.faults},
                                 {"steps", record.steps}};
  json["packages"] = nlohmann::ordered_json::array();
  for (const ChangedPackage& each : record.packages)
    json["packages"].push_back(
        {{"name", each.name}, {"from", each.from}, {"to", each.to}, {"tool", each.tool}});
  return json;
}

}  // namespace

void render_undo_plan(const UndoOutcome& outcome, Page& page) {
  page.wrap_at(2, outcome.environment, Ink::strong).end_line();
  write_record(*outcome.record, page);
  if (!outcome.later_changes.empty()) {
    page.write("warning: ", Ink::yellow)
        .wrap(compose("{} changed {}. An undo overwrites that, and keeps what is there now in {}",
                      count_of(outcome.later_changes.size(), "file was", "files were"),
                      outcome.record->state == RepairRecord::State::applying
                          ? "as or after the repair was interrupted"
                          : "after the repair",
                      outcome.kept_in));
    write_paths(outcome.later_changes, page);
  }
  if (!outcome.beyond_recall.empty()) {
    page.write("warning: ", Ink::yellow)
        .wrap(compose("{} changed in a way that left no intact earlier copy",
                      count_of(outcome.beyond_recall.size(), "file was", "files were")));
    write_paths(outcome.beyond_recall, page);
  }
}

void render_undo_result(const UndoOutcome& outcome, Page& page) {
  if (!outcome.is_done) {
    page.write("not undone: ", Ink::yellow).wrap(outcome.why);
  } else if (outcome.beyond_recall.empty()) {
    page.write("undone: ", Ink::green)
        .wrap(compose("{} as before the repair", count_of(outcome.files, "file is", "files are")));
  } else {
    page.write("undone in part: ", Ink::yellow)
        .wrap(compose("{} could not be restored; reinstall {}",
                      count_of(outcome.beyond_recall.size(), "file"),
                      outcome.beyond_recall.size() == 1 ? "its package" : "their packages"));
    write_paths(outcome.beyond_recall, page);
  }
  if (outcome.left_alone.empty()) return;
  page.write("left alone: ", Ink::blue).wrap("what something else has put into the repair's directories");
  write_paths(outcome.left_alone, page);
}

std::string render_undo_json(const UndoOutcome& outcome) {
  nlohmann::ordered_json document = report_json({.command = "undo", .targets = {outcome.environment}});
  document["undone"] = outcome.is_done;
  if (!outcome.is_done) document["why"] = outcome.why;
  if (outcome.record) document["repair"] = record_json(*outcome.record);
  document["later_changes"] = outcome.later_changes;
  if (!outcome.later_changes.empty()) document["kept_in"] = outcome.kept_in;
  document["not_restored"] = outcome.beyond_recall;
  document["left_alone"] = outcome.left_alone;
  return json_text(document);
}

void render_journal(const std::string& environment, const std::vector<RepairRecord>& records, Page& page) {
  page.wrap_at(2, environment, Ink::strong).end_line();
  for (const RepairRecord& record : records) write_record(record, page);
  if (records.empty()) page.wrap("no repair has been made here");
}

std::string render_journal_json(const std::string& environment, const std::vector<RepairRecord>& records) {
  nlohmann::ordered_json document = report_json({.command = "undo", .targets = {environment}});
  document["repairs"] = nlohmann::ordered_json::array();
  for (const RepairRecord& record : records) document["repairs"].push_back(record_json(record));
  return json_text(document);
}

}  // namespace stackmend
