#include "ops/repair/repair_dialogue.h"

namespace stackmend {

std::optional<std::string> RepairDialogue::refusal_of(Proposal proposal) const {
  if (consent == Consent::dry_run) return "this was a dry run";
  if (consent == Consent::given) return std::nullopt;
  if (!ui.can_ask()) return "there is no terminal to ask on; add --yes to go ahead";
  if (!ui.agrees_to(proposal)) return "you did not agree";
  return std::nullopt;
}

void RepairDialogue::lock(Journal& journal) const {
  journal.lock([this] { tell("waiting for a program that an interrupted repair left running"); });
}

}  // namespace stackmend
