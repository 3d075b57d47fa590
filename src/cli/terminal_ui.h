#pragma once

#include "cli/command.h"
#include "host/this_process.h"
#include "ops/ui.h"

namespace stackmend {

// Progress and questions go to standard error. What `fix` and `undo` propose goes to standard output, unless
// that is kept for JSON.
class TerminalUi : public Ui {
 public:
  explicit TerminalUi(const Arguments& arguments)
      : m_proposal_stream(arguments.has("--json") ? Stream::error : Stream::output) {}

  void show(const Event& event) override;
  bool can_ask() const override;
  bool agrees_to(Proposal proposal) override;

 private:
  struct Printer;

  Stream m_proposal_stream;
  bool m_has_terminal = terminal_of(Stream::error).columns > 0;
  uint64_t m_percent_shown = 0;
};

}  // namespace stackmend
