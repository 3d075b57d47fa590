#pragma once

#include <atomic>

#include "base/memo.h"
#include "formats/sdist.h"
#include "formats/wheel.h"
#include "history/history.h"
#include "solve/repair_choice.h"

namespace stackmend::solve {

// A release that this environment can install.
struct Offer {
  Version version;
  ReleaseFile file;  // the wheel that an installer would take, or else the sdist

  bool is_wheel() const { return file.kind == ReleaseFile::Kind::wheel; }
};

// Null if the history lacks it, and for a file at hand: that costs no request, and may be anyone's build.
const PastRelease* past_release_of(const ReleaseFile& file);

// What the sources have for one environment. Nothing is fetched twice, and threads may share it.
class AvailableReleases {
 public:
  // Without limits it also offers what pins, hashes and the like rule out, to show what they stand in the way
  // of. Where a package must come from counts either way.
  enum class Limits { heeded, lifted };

  explicit AvailableReleases(const RepairSources& repair_sources, Limits limits = Limits::heeded)
      : sources(repair_sources), m_limits(limits) {}

  // Oldest first, with the yanked ones. Empty where the index failed, which is then an obstacle.
  const std::vector<Offer>& offers_of(const std::string& key) const;
  bool is_excluded(const std::string& name, const std::string& version) const;
  bool takes_this_python(const std::string& requires_python) const;

  // The rule that forbids a file. Throws FetchError.
  std::optional<Rule> objection(const ReleaseFile& file) const;
  // Whether conda may make the change. `key` is the package's name in Python, or else conda's.
  bool admits_conda(const std::string& name, const std::string& key, const std::string& version) const;
  bool has_met_a_limit() const { return m_has_met_a_limit; }

  // These throw FetchError or ArchiveError.
  const CoreMetadata& metadata_of(const ReleaseFile& file) const;
  const Wheel& wheel_of(const ReleaseFile& file) const;
  const Sdist& sdist_of(const ReleaseFile& file) const;

  // Runs `work` on the package's releases. False if they could not be read, which is then an obstacle.
  bool attempt(const std::string& key, const std::function<void()>& work) const;
  // Asking on would only repeat the wait.
  bool has_failed_often(const std::string& key) const;
  std::vector<Finding> obstacles() const;
  void tell(const std::string& what) const;

  const RepairSources& sources;

 private:
  std::vector<Offer> gather_offers(const std::string& key) const;
  bool has_one_of(const Strings& hashes, const ReleaseFile& file) const;
  bool is_from_the_same_place(const DirectSource& source, const ReleaseFile& file) const;
  void add_obstacle(const Finding& obstacle) const;

  Limits m_limits;
  mutable std::atomic<bool> m_has_met_a_limit = false;
  Memo<std::string> m_digests;
  Memo<std::vector<Offer>> m_offers;
  Memo<CoreMetadata> m_metadata;
  Memo<Wheel> m_wheels;
  Memo<Sdist> m_sdists;
  mutable std::mutex m_mutex;
  mutable std::map<std::string, Finding> m_obstacles;  // by summary
  mutable std::map<std::string, size_t> m_failures;
};

}  // namespace stackmend::solve
