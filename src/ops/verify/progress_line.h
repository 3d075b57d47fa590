#pragma once

#include "verify/transcript.h"

namespace stackmend::verify {

// On standard error. A terminal gets one line that is rewritten, and wiped at the end; anything else gets a
// line for each tenth of a long training.
class ProgressLine {
 public:
  explicit ProgressLine(std::string title);
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const std::string& text) const;
  void follow(const Tasks& tasks, const Transcript& transcript);

 private:
  std::string m_title;
  size_t m_columns;
  size_t m_tenths = 0;
};

}  // namespace stackmend::verify
