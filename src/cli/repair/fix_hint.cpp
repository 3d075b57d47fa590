#include "cli/repair/fix_hint.h"

#include "cli/output.h"
#include "cli/release_options.h"
#include "cli/repair/trust_repair.h"
#include "repair/site.h"
#include "solve/opam_repair.h"

namespace stackmend {
namespace {

bool may_be_fixed(const Finding& finding) {
  return finding.severity == Severity::error &&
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

}  // namespace

void point_to_fix(const Report& report, const Machine& machine, const Target& target,
                  const Arguments& arguments) {
  const bool needs_trust = std::any_of(report.findings.begin(), report.findings.end(),
                                       [](const Finding& each) { return !files_to_trust(each).empty(); });
  if (machine.is_foreign || (!needs_trust && !can_be_repaired(report, machine, target))) return;
  Strings command = {"stackmend", "fix"};
  command.insert(command.end(), arguments.operands.begin(), arguments.operands.end());
  for (const std::string& module : arguments.values("--import"))
    command.insert(command.end(), {"--import", module});
  // Without these, `fix` would look for a private package's name on the public index.
  for (std::string& word : installer_options_for(arguments)) command.push_back(std::move(word));
  if (arguments.has("--offline")) command.emplace_back("--offline");
  if (needs_trust) command.emplace_back("--trust");
  Page page = page_for(Stream::output, report.os);
  page.write(" or: ", Ink::green)
      .wrap(needs_trust ? "if you trust them, have it lifted and kept undoable"
                        : "have the smallest repair found, proven and kept undoable");
  page.write("     ").write(page.line_for(ManualCommand{command}), Ink::strong).end_line();
  write_to(Stream::output, page.text());
}

}  // namespace stackmend
