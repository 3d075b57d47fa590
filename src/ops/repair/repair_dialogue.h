#pragma once

#include "ops/ui.h"
#include "repair/journal.h"

namespace stackmend {

// What `fix` and `undo` say and ask on their way.
struct RepairDialogue {
  Ui& ui;
  Consent consent;

  void tell(std::string activity) const { ui.show(event::Activity{std::move(activity)}); }
  // Why the answer is no. Asks only if the request has not answered.
  std::optional<std::string> refusal_of(Proposal proposal) const;
  // Says so if it has to wait.
  void lock(Journal& journal) const;
};

}  // namespace stackmend
