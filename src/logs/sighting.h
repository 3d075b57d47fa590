#pragma once

#include "knowledge/log_rules.h"
#include "logs/cleaner.h"
#include "logs/line_mask.h"

namespace stackmend {

// One place where a rule matched.
struct Sighting {
  // Where it stands to the exception that ended the run.
  enum class Fate {
    other,
    survived,  // in an exception that was printed, and after which the process went on
    fatal,     // in that exception, or one that it was raised from
    follower,  // in another process of the job, and later
  };

  const RuleOutcome* outcome = nullptr;
  // The cases that would come before `outcome` on their platforms, which only the whole log can show.
  std::vector<const RuleOutcome*> platform_cases;
  size_t line = 0;
  size_t last_line = 0;
  size_t precedence = 0;  // among those of one line: the order of the rules
  std::string shown;      // the line
  std::string matched;    // the part of it that the rule matched, with plain punctuation
  LogFields fields;
  bool is_hedged = false;  // the tool itself called it only a warning
  bool is_probe = false;   // part of a configure step's trial build, which may well fail
  std::string lead;        // the lines before it, for a compiler's message and rules that look at the machine
  std::string log;         // the name of the log that holds the line
  std::string process;
  Fate fate = Fate::other;
  Audience audience = Audience::user;

  std::string field(std::string_view name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? "" : found->second;
  }
};

// All that is kept of a log of any length.
struct LogFacts {
  std::vector<Sighting> sightings;  // by line
  std::vector<LogLine> edges;       // the log's first and last lines
  size_t line_count = 0;
  uint64_t size = 0;
};

}  // namespace stackmend
