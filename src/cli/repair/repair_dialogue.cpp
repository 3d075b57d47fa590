#include "cli/repair/repair_dialogue.h"

#include "base/format.h"
#include "base/path.h"
#include "cli/output.h"
#include "formats/requirement.h"
#include "host/disk_view.h"
#include "host/input_stream.h"
#include "host/stop_request.h"
#include "repair/repair_error.h"
#include "repair/undo.h"
#include "report/undo_report.h"

namespace stackmend {
namespace {

// Left in place, another release of a repaired package would be mixed with the one that comes back.
Strings files_of_successors(const std::string& environment, const RepairRecord& record,
                            const std::vector<Package>& installed) {
  Strings paths;
  const DiskView disk;
  for (const Package& package : installed) {
    const auto is_successor = [&](const ChangedPackage& each) {
      return normal_package_name(each.name) == normal_package_name(package.name) &&
             each.to != package.version && each.from != package.version;
    };
    if (std::none_of(record.packages.begin(), record.packages.end(), is_successor)) continue;
    const std::string folder = disk.real_path(package.folder);
    const auto add = [&](const std::string& path) {
      const std::string real =
          is_inside(path, package.folder)
              ? join_path(folder, relative_path(path, package.folder))
              : join_path(disk.real_path(std::string(parent_path(path))), file_name(path));
      if (is_inside(real, environment) && real != environment)
        paths.emplace_back(relative_path(real, environment));
    };
    for (const std::string& path : package.recorded_paths()) add(path);
    if (package.kind == Package::Kind::conda) add(package.record);
  }
  return paths;
}

}  // namespace

void show(const Arguments& arguments, const std::function<void(Page&)>& render) {
  const Stream stream = arguments.has("--json") ? Stream::error : Stream::output;
  Page page = page_for(stream);
  render(page);
  write_to(stream, page.text());
}

void tell_progress(std::string_view text) {
  write_to(Stream::error, page_for(Stream::error).wrap_at(2, text, Ink::faint).text());
}

std::string refusal_to(std::string_view question, const Arguments& arguments) {
  if (arguments.has("--dry-run")) return "this was a dry run";
  if (arguments.has("--yes")) return "";
  if (!input_is_terminal()) return "there is no terminal to ask on; add --yes to go ahead";
  write_to(Stream::error, compose("\n{} [y/N] ", question));
  return user_agrees() ? "" : "you did not agree";
}

void lock_journal(Journal& journal) {
  journal.lock([] { tell_progress("waiting for a program that an interrupted repair left running"); });
}

void roll_back(RepairOutcome& outcome, const std::function<Strings()>& restore) {
  tell_progress("taking the repair back");
  try {
    const Strings left = restore();
    outcome.kind = RepairOutcome::Kind::rolled_back;
    outcome.why += left.empty() ? "\nThe environment is as it was."
                                : compose("\nThe environment is as it was, but for {}.", list_some(left));
  } catch (const FileError& error) {
    outcome.kind = RepairOutcome::Kind::unfinished;
    outcome.why +=
        compose("\nTaking it back failed too: {}. Nothing is lost: mend that, and run `stackmend undo`.",
                error.what());
  }
}

UndoOutcome take_back(const Journal& journal, RepairRecord record, const std::vector<Package>* installed,
                      const Arguments& arguments) {
  UndoOutcome outcome{.environment = journal.environment(), .record = record};
  try {
    const auto make_plan = [&] {
      UndoPlan plan = plan_undo(
          journal, record,
          installed != nullptr ? files_of_successors(journal.environment(), record, *installed) : Strings());
      outcome.later_changes.assign(plan.later_changes.begin(), plan.later_changes.end());
      outcome.beyond_recall = plan.beyond_recall;
      return plan;
    };
    UndoPlan plan = make_plan();
    outcome.kept_in = journal.path_of(record, "kept");
    show(arguments, [&](Page& page) { render_undo_plan(outcome, page); });
    outcome.why = refusal_to("Take it back?", arguments);
    if (!outcome.why.empty()) return outcome;
    // The question may have been open for long.
    if (!arguments.has("--yes")) plan = make_plan();
    const StopRequests not_half_way;
    carry_out(plan, journal, record, RepairRecord::State::undone);
    outcome.record = record;
    outcome.is_done = true;
    outcome.files =
        plan.marks.size() +
        static_cast<size_t>(std::count_if(plan.rows.begin(), plan.rows.end(), [](const FileRow& row) {
          return row.before.kind == FileFacts::Kind::file || row.before.kind == FileFacts::Kind::link;
        }));
  } catch (const RepairError& error) {
    outcome.why = error.what();
  } catch (const FileError& error) {
    outcome.why = compose("{}. Nothing is lost: mend that, and run `stackmend undo` again", error.what());
  }
  return outcome;
}

}  // namespace stackmend
