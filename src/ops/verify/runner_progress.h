#pragma once

#include "ops/ui.h"
#include "verify/transcript.h"

namespace stackmend::verify {

// Tells the user how far one runner has got, for as long as it lives.
class RunnerProgress {
 public:
  RunnerProgress(Ui& ui, std::string title);
  RunnerProgress(const RunnerProgress&) = delete;
  ~RunnerProgress() { m_ui.show(event::RunnerEnded()); }

  void show(const std::string& text, bool is_milestone = false) const;
  void follow(const Tasks& tasks, const Transcript& transcript);

 private:
  Ui& m_ui;
  std::string m_title;
  size_t m_tenths = 0;
};

}  // namespace stackmend::verify
