#include "ops/repair/fix_hint.h"

#include "knowledge/codes.h"
#include "ops/common/releases.h"
#include "ops/output.h"
#include "ops/repair/trust_repair.h"
#include "repair/site.h"
#include "solve/opam_repair.h"

namespace stackmend {
namespace {

// A build that does not suit the card or the driver gets the steps of `plan`, and no search.
bool may_be_fixed(const Finding& finding) {
  return finding.severity == Severity::error && !has_trait(finding.code, Trait::needs_other_build) &&
         std::any_of(finding.remedies.begin(), finding.remedies.end(), [](const Remedy& remedy) {
           return remedy.automatic ||
                  (!remedy.actions.empty() && std::holds_alternative<InstallPackages>(remedy.actions.back()));
         });
}

bool can_be_repaired(const Report& report, const Machine& machine, const Target& target) {
  if (report.count(Severity::error) == 0) return false;
  if (!reason_to_refuse(machine, target, site_of(machine, target)).empty()) return false;
  return target.python ? std::any_of(report.findings.begin(), report.findings.end(), may_be_fixed)
                       : !choose_opam_repair(machine, target, report).is_empty();
}

void offer_command(const Report& report, std::string_view purpose, const Strings& command, Stream stream) {
  Page page = page_for(stream, report.os);
  page.write(" or: ", Ink::green).wrap(purpose);
  page.write("     ").write(page.line_for(ManualCommand{command}), Ink::strong).end_line();
  write_to(stream, page.text());
}

}  // namespace

void point_to_fix(const Report& report, const Machine& machine, const Target& target, const Strings& operands,
                  const Arguments& arguments, Stream stream) {
  const bool needs_trust = std::any_of(report.findings.begin(), report.findings.end(),
                                       [](const Finding& each) { return !files_to_trust(each).empty(); });
  if (!needs_trust && (machine.is_foreign || !can_be_repaired(report, machine, target))) return;
  Strings command = {"stackmend", "fix"};
  command.insert(command.end(), operands.begin(), operands.end());
  for (const char* option : {"--root", "--import", "--gpu", "--driver"}) {
    for (const std::string& value : arguments.values(option)) command.insert(command.end(), {option, value});
  }
  // Without these, `fix` would look for a private package's name on the public index.
  for (std::string& word : installer_options_for(arguments)) command.push_back(std::move(word));
  if (arguments.has("--offline")) command.emplace_back("--offline");
  if (needs_trust) command.emplace_back("--trust");
  offer_command(report,
                needs_trust
                    ? "if you trust them, let stackmend lift it; `undo` puts it back"
                    : "let stackmend find the smallest repair, make it and prove it; `undo` takes it back",
                command, stream);
}

void point_to_run_fix(const Report& report, const Strings& command, Stream stream) {
  if (report.count(Severity::error) == 0 || !has_trait(report.findings.front().code, Trait::has_build_fix))
    return;
  Strings words = {"stackmend", "run", "--fix", "--"};
  words.insert(words.end(), command.begin(), command.end());
  offer_command(report, "let stackmend try the build with other variables and options", words, stream);
}

}  // namespace stackmend
