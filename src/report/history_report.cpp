#include "report/history_report.h"

#include <nlohmann/json.hpp>

#include "base/format.h"
#include "report/json_report.h"

namespace stackmend {
namespace {

nlohmann::ordered_json null_if_empty(const std::string& text) {
  return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

std::string when(const std::string& version, const std::string& date, bool is_exact) {
  return is_exact ? compose("in {}, on {}", version, date)
                  : compose("in {} or earlier, by {}", version, date);
}

void render_span(const NameSpan& span, Page& page) {
  const auto line = [&](std::string_view label, const std::string& text) {
    page.write(compose("  {:<10}", label), Ink::faint).wrap(text);
  };
  line("in", span.first == span.last ? compose("{} {}", span.title, span.first)
                                     : compose("{} {} to {}", span.title, span.first, span.last));
  if (!span.added_in.empty()) line("added", when(span.added_in, span.added_on, span.is_addition_exact));
  for (const NameSpan::Change& change : span.changes)
    line("changed", compose("{} {}", change.version, change.what));
  if (!span.removed_in.empty())
    line("removed", when(span.removed_in, span.removed_on, span.is_removal_exact));
  if (!span.moved_to.empty()) line("moved to", span.moved_to);
}

}  // namespace

void render_history(const NameHistory& history, Page& page) {
  const NameSpan* previous = nullptr;
  for (const NameSpan& span : history.spans) {
    if (previous == nullptr || previous->name != span.name || previous->package != span.package) {
      if (previous != nullptr) page.end_line();
      page.write(span.name, Ink::strong).write(" ").wrap(compose("({})", span.package));
    }
    render_span(span, page);
    previous = &span;
  }
  for (const Unknown& unknown : history.report.unknown)
    page.write("unknown: ", Ink::yellow).wrap(compose("{}: {}", unknown.what, unknown.why));
  page.end_line().wrap(compose("The history knows the releases up to {}.", history.date), Ink::faint);
}

std::string render_history_json(const NameHistory& history) {
  nlohmann::ordered_json document = report_json(history.report);
  document["history_date"] = history.date;
  document["history"] = nlohmann::ordered_json::array();
  for (const NameSpan& span : history.spans) {
    nlohmann::ordered_json changes = nlohmann::ordered_json::array();
    for (const NameSpan::Change& change : span.changes)
      changes.push_back({{"version", change.version}, {"change", change.what}});
    document["history"].push_back(
        {{"name", span.name},
         {"package", span.package},
         {"added_in", null_if_empty(span.added_in)},
         {"removed_in", null_if_empty(span.removed_in)},
         {"moved_to", null_if_empty(span.moved_to)},
         {"is_exact", (span.added_in.empty() || span.is_addition_exact) && span.is_removal_exact},
         {"first_version", span.first},
         {"last_version", span.last},
         {"changes", changes}});
  }
  return json_text(document);
}

}  // namespace stackmend
