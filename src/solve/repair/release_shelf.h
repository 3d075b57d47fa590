#pragma once

#include "base/memo.h"
#include "formats/sdist.h"
#include "formats/wheel.h"
#include "solve/repair_choice.h"

namespace stackmend::solve {

// A release that this environment can install.
struct Offer {
  Version version;
  ReleaseFile file;  // the wheel that an installer would take, or else the sdist

  bool is_wheel() const { return file.kind == ReleaseFile::Kind::wheel; }
};

// What the sources have for one environment. Nothing is fetched twice, and threads may share it.
class ReleaseShelf {
 public:
  explicit ReleaseShelf(const RepairSources& repair_sources) : sources(repair_sources) {}

  // Oldest first, with the yanked ones. Empty where the index failed, which is then an obstacle.
  const std::vector<Offer>& offers_of(const std::string& key) const;
  bool is_excluded(const std::string& name, const std::string& version) const;
  bool takes_this_python(const std::string& requires_python) const;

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

  Memo<std::vector<Offer>> m_offers;
  Memo<CoreMetadata> m_metadata;
  Memo<Wheel> m_wheels;
  Memo<Sdist> m_sdists;
  mutable std::mutex m_mutex;
  mutable std::map<std::string, Finding> m_obstacles;  // by summary
  mutable std::map<std::string, size_t> m_failures;
};

}  // namespace stackmend::solve
