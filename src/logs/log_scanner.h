#pragma once

#include <deque>
#include <future>

#include "logs/sighting.h"

namespace stackmend {

// Reads a log of any length in bounded memory. The text is cut into blocks that overlap. The first and the
// last are cleaned whole; the others go to other threads, which clean only the surroundings of the words
// that rules require.
class LogScanner {
 public:
  void feed(std::string_view text);
  LogFacts finish();

  uint64_t size() const { return m_facts.size; }

 private:
  void cut_block();
  void collect(std::vector<Sighting> sightings);

  std::string m_block;
  size_t m_own_start = 0;  // what lies before it repeats the previous block
  size_t m_first_line = 1;
  bool m_is_first = true;
  std::deque<std::future<std::vector<Sighting>>> m_running;
  std::map<const RuleOutcome*, std::vector<Sighting>> m_by_outcome;
  LogFacts m_facts;
};

// A log that is in memory, in UTF-8 or a code page.
LogFacts scan_log(std::string_view text);

}  // namespace stackmend
