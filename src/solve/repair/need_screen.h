#pragma once

#include "solve/repair/trial.h"

namespace stackmend::solve {

// Turns away the releases of one package that cannot mend a fault, from a wheel's directory and the one or
// two members that the fault names. Only what passes is worth a whole diagnosis.
class NeedScreen {
 public:
  NeedScreen(const Trial& trial, std::string key);

  // Takes up what the cause asks of the package, or what the package asks in vain. `seen_in` diagnosed it.
  void learn(const Cause& cause, const Trial& seen_in);
  size_t size() const { return m_questions.size(); }
  // Roughly how many bytes of libraries it reads from each release.
  uint64_t weight() const { return m_weight; }
  // "has cupy.util", "does without imp"; empty if it asks nothing.
  std::string describe() const;

  // Whether the history shows, with no request, that this release would not pass.
  bool is_ruled_out(const ReleaseFile& file) const;
  // Throws FetchError or ArchiveError.
  bool passes(const Changes& changes) const;

  struct Question {
    Need need;              // without its packages
    bool is_asker = false;  // the package must do without it, rather than have it
    std::string statement;  // the source that asks

    bool operator==(const Question&) const = default;
  };

 private:
  const Trial& m_trial;
  std::string m_key;
  PythonEnvironment m_bare_environment;  // finding modules needs no records
  std::vector<Question> m_questions;
  uint64_t m_weight = 0;
};

}  // namespace stackmend::solve
