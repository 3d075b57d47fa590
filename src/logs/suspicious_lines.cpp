#include "logs/suspicious_lines.h"

#include <set>

#include "base/format.h"
#include "logs/wording.h"

namespace stackmend {
namespace {

constexpr size_t k_lines_shown = 3;
constexpr size_t k_line_width = 200;

struct Alarm {
  size_t level;  // the row of layout.toml's alarms: the first is the gravest
  const LogLine* line;
  size_t offset;
};

std::optional<Alarm> alarm_of(const LogLine& line) {
  const std::vector<Table>& levels = embedded_table("logs/layout.toml").rows("alarm");
  for (size_t level = 0; level < levels.size(); ++level) {
    const Table& row = levels[level];
    if (!has_pattern(row.text("match"), line.text) || has_pattern(row.text("unless"), line.text)) continue;
    return Alarm{level, &line, find_pattern(row.text("match"), line.text)->begin};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Unknown> suspicious_lines(const LogFacts& facts, Audience audience) {
  std::set<size_t> accounted;
  for (const Sighting& sighting : facts.sightings) {
    if (sighting.outcome->role == RuleOutcome::Role::fault) accounted.insert(sighting.line);
  }
  std::vector<Alarm> alarms;
  std::set<std::string_view> seen;
  for (const LogLine& line : facts.edges) {
    if (line.is_source || accounted.contains(line.number)) continue;
    const std::optional<Alarm> alarm = alarm_of(line);
    if (alarm && seen.insert(trim(line.text)).second) alarms.push_back(*alarm);
  }
  // The first error starts a failure, and the last one ended the run.
  std::stable_sort(alarms.begin(), alarms.end(),
                   [](const Alarm& a, const Alarm& b) { return a.level < b.level; });
  const auto gravest_end = std::find_if(
      alarms.begin(), alarms.end(), [&](const Alarm& each) { return each.level != alarms.front().level; });
  if (gravest_end - alarms.begin() > static_cast<long>(k_lines_shown))
    alarms[k_lines_shown - 1] = gravest_end[-1];
  alarms.resize(std::min(alarms.size(), k_lines_shown));
  std::sort(alarms.begin(), alarms.end(), [](const Alarm& a, const Alarm& b) { return a.line < b.line; });

  std::vector<Unknown> lines;
  for (const Alarm& alarm : alarms) {
    const std::string shown = mask_log_text(trim(alarm.line->shown), audience);
    lines.push_back({compose("line {}", alarm.line->number),
                     clip(shown, std::min(alarm.offset, shown.size()), k_line_width)});
  }
  return lines;
}

}  // namespace stackmend
