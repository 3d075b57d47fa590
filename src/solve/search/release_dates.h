#pragma once

#include "solve/repair/trial.h"

namespace stackmend::solve {

struct DatedRelease {
  Version version;
  int64_t time = 0;  // in seconds since 1970
};

// When releases came out, by the history and by the index's upload times (PEP 700).
class ReleaseDates {
 public:
  explicit ReleaseDates(const Trial& trial) : m_trial(trial) {}

  std::optional<int64_t> time_of(const std::string& key, const std::string& version) const;
  std::optional<int64_t> time_of(const Offer& offer) const;
  // The newest that was out by then, of those that this environment can install. If none was, the last of the
  // oldest series.
  std::optional<DatedRelease> as_of(const std::string& key, int64_t time) const;
  // Until when it was the newest release. Nothing if it still is.
  std::optional<int64_t> end_of(const std::string& key, const Version& version) const;
  // When the environment's Python came out, or 0.
  int64_t time_of_python() const;

 private:
  std::vector<DatedRelease> releases_of(const std::string& key) const;

  const Trial& m_trial;
};

// Whether it has a wheel here, or is built without a compiler.
bool installs_readily(const Offer& offer, const Trial& trial);

// 1.2.0 and 1.2.5 are of one series, and 0.0.3 and 0.0.4 are not.
bool is_same_series(const Version& one, const Version& other);

// "2023-04-18"
std::string day_of(int64_t time);

}  // namespace stackmend::solve
