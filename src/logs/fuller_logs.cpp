#include "logs/fuller_logs.h"

#include <set>

#include "base/path.h"
#include "logs/log_scanner.h"
#include "logs/wording.h"

namespace stackmend {
namespace {

constexpr size_t k_most_followed = 4;
constexpr size_t k_largest_followed = size_t{64} << 20;

Strings places_of(const Sighting& pointer, const Machine& machine, const std::string& log_directory) {
  Strings places;
  for (const std::string& form : pointer.outcome->file) {
    const std::optional<std::string> name = fill_fields(form, pointer.fields);
    if (!name) continue;
    if (name->starts_with("~/")) add_once(places, join_path(machine.variable("HOME"), name->substr(2)));
    for (const std::string& directory : {log_directory, machine.working_directory}) {
      if (!name->starts_with("~/") && !directory.empty())
        add_once(places, normal_path(join_path(directory, *name)));
    }
  }
  return places;
}

// A log of probes is full of failures that were expected. Only the probe before the fatal line counts.
std::pair<size_t, size_t> decisive_part(const RuleOutcome& pointer, std::string_view text) {
  if (pointer.to.empty()) return {0, text.size()};
  const std::optional<PatternMatch> fatal = find_pattern(pointer.to, text);
  if (!fatal) return {0, 0};
  const size_t probe = text.rfind(pointer.from, fatal->begin);
  return {probe == std::string_view::npos ? 0 : probe, fatal->begin};
}

// A file of that name may be left from another run.
bool belongs_to(const Sighting& pointer, std::string_view text) {
  const std::string echo = pointer.field("echo");
  return contains(text, before(echo, "\""));
}

}  // namespace

std::vector<Sighting> follow_pointers(const std::vector<Sighting>& sightings, const Machine& machine,
                                      const std::string& log_directory, LogDiagnosis& diagnosis) {
  std::vector<Sighting> found;
  std::set<Strings> tried;
  for (const Sighting& pointer : sightings) {
    if (pointer.outcome->role != RuleOutcome::Role::pointer || tried.size() == k_most_followed) continue;
    const Strings places = places_of(pointer, machine, log_directory);
    if (places.empty() || !tried.insert(places).second) continue;
    bool was_read = false;
    for (const std::string& path : places) {
      const std::optional<MappedFile> file = was_read ? std::nullopt : machine.files.map(path);
      if (!file || file->bytes.size() > k_largest_followed || !belongs_to(pointer, file->bytes)) continue;
      was_read = true;
      diagnosis.examined.push_back(path + ", to which the log points");
      const auto [begin, end] = decisive_part(*pointer.outcome, file->bytes);
      const auto skipped = std::count(file->bytes.begin(), file->bytes.begin() + begin, '\n');
      for (Sighting& sighting : scan_log(file->bytes.substr(begin, end - begin)).sightings) {
        sighting.log = path;
        sighting.line += static_cast<size_t>(skipped);
        sighting.is_probe &= pointer.outcome->to.empty();
        found.push_back(std::move(sighting));
      }
    }
    if (!was_read && pointer.outcome->named) {
      diagnosis.unknown.push_back({"the fuller log " + places.front(), "it is not on this machine"});
    }
  }
  return found;
}

}  // namespace stackmend
