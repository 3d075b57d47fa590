#include "solve/search/release_dates.h"

#include "formats/timestamp.h"
#include "history/history.h"

namespace stackmend::solve {
namespace {

std::optional<int64_t> time_in_history(const std::string& key, const std::string& version) {
  const PackageHistory* history = built_in_history().package(key);
  const PastRelease* release = history != nullptr ? history->find_release(version) : nullptr;
  return release != nullptr ? parse_timestamp(release->date + "T00:00:00Z") : std::nullopt;
}

}  // namespace

bool installs_readily(const Offer& offer, const Trial& trial) {
  const Package* installed = trial.packages().find(offer.file.name);
  const auto is_compiled = [&](const RecordedFile& file) {
    return is_library_name(file.path, trial.environment().interpreter.os);
  };
  return offer.is_wheel() || (installed != nullptr && std::ranges::none_of(installed->files, is_compiled));
}

bool is_same_series(const Version& one, const Version& other) {
  const bool is_early = one.part(0) == 0 && one.part(1) == 0;
  return one.has_same_minor(other) && (!is_early || one.part(2) == other.part(2));
}

std::string day_of(int64_t time) { return std::string(before(timestamp_text(time), "T")); }

std::optional<int64_t> ReleaseDates::time_of(const std::string& key, const std::string& version) const {
  std::optional<int64_t> first = time_in_history(key, version);
  const std::optional<Version> wanted = Version::parse(before(version, "+"));
  // An index's project may be a stranger's, where the package has a source of its own.
  if (first || !wanted || m_trial.available().offers_of(key).empty()) return first;
  for (const ReleaseFile& file : m_trial.available().sources.releases.files_of(key)) {
    if (file.upload_time && Version::parse(before(file.version, "+")) == wanted)
      first = std::min(*file.upload_time, first.value_or(INT64_MAX));
  }
  return first;
}

std::optional<int64_t> ReleaseDates::time_of(const Offer& offer) const {
  const std::optional<int64_t> known = time_in_history(offer.file.name, offer.file.version);
  return known ? known : offer.file.upload_time;
}

std::vector<DatedRelease> ReleaseDates::releases_of(const std::string& key) const {
  std::vector<DatedRelease> releases;
  const bool is_condas = m_trial.packages().conda_side(m_trial.packages().find(key)) != nullptr;
  const PackageHistory* history = built_in_history().package(key);
  if (is_condas && history != nullptr) {
    for (const PastRelease& release : history->releases()) {
      if (release.installs_on(m_trial.available().sources.wheels))
        releases.push_back({release.version, time_in_history(key, release.version.text()).value_or(0)});
    }
    return releases;
  }
  for (const Offer& offer : m_trial.available().offers_of(key)) {
    if (offer.file.is_yanked || offer.version.is_prerelease() || !installs_readily(offer, m_trial)) continue;
    if (const std::optional<int64_t> time = time_of(offer)) releases.push_back({offer.version, *time});
  }
  return releases;
}

std::optional<DatedRelease> ReleaseDates::as_of(const std::string& key, int64_t time) const {
  const std::vector<DatedRelease> releases = releases_of(key);
  if (releases.empty()) return std::nullopt;
  const auto newest = std::find_if(releases.rbegin(), releases.rend(),
                                   [&](const DatedRelease& each) { return each.time <= time; });
  if (newest != releases.rend()) return *newest;
  // The first release for a new Python is often a poor one.
  return *std::find_if(releases.rbegin(), releases.rend(), [&](const DatedRelease& each) {
    return is_same_series(each.version, releases.front().version);
  });
}

std::optional<int64_t> ReleaseDates::end_of(const std::string& key, const Version& version) const {
  std::optional<int64_t> own;
  for (const DatedRelease& release : releases_of(key)) {
    if (release.version == version) own = release.time;
    if (release.version > version) return std::max(release.time, own.value_or(0));
  }
  return std::nullopt;
}

int64_t ReleaseDates::time_of_python() const {
  return time_in_history("python", m_trial.environment().interpreter.short_version()).value_or(0);
}

}  // namespace stackmend::solve
