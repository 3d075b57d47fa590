#include "repair/opam_tool.h"

#include "base/format.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "repair/repair_error.h"

namespace stackmend {

OpamTool::OpamTool(const ProcessVariables& variables, const std::vector<PackageChange>& changes) {
  InstallPackages rebuild{.installer = changes.front().installer, .reinstall = true, .options = {"--yes"}};
  for (const PackageChange& change : changes) rebuild.requirements.push_back(change.name);
  m_packages = rebuild.requirements;
  m_request = {
      .arguments = command_for(rebuild), .variables = variables, .time_limit = k_installer_time_limit};
  m_request.arguments.front() = find_installer("opam", variables, {});
  if (m_request.arguments.front().empty())
    throw RepairError("this switch's packages are opam's, and opam is not on PATH");
  // It would offer to run the system's package manager, under sudo.
  m_request.variables["OPAMNODEPEXTS"] = "1";
}

Strings paths_in_opam_changes(std::string_view text) {
  const std::vector<std::string_view> pieces = split(text, '"');
  Strings paths;
  for (size_t i = 1; i + 1 < pieces.size(); i += 2) {
    const bool is_digest = trim(pieces[i - 1]).ends_with('{');
    if (!is_digest && !contains(pieces[i - 1], "opam-version") && stays_inside(pieces[i]))
      paths.emplace_back(pieces[i]);
  }
  return paths;
}

void OpamTool::add_to(Footprint& footprint) const {
  const std::string& prefix = footprint.environment();
  ChildRequest question = m_request;
  // The same switch, with another verb.
  Strings& words = question.arguments;
  words.erase(std::ranges::find(words, "--yes"), words.end());
  words[1] = "list";
  words.insert(words.end(), {"--readonly", "--installed", "--short", "--recursive", "--depopts",
                             "--depends-on=" + join(m_packages, ",")});
  const ChildResult dependents = run_installer("opam", question);
  Strings packages = m_packages;
  for (const std::string_view package : split_words(dependents.output)) add_once(packages, package);

  footprint.add_directory(prefix + "/.opam-switch");
  for (const std::string& package : packages) {
    const std::string changes = compose("{}/.opam-switch/install/{}.changes", prefix, package);
    for (const std::string& path : paths_in_opam_changes(DiskView().read(changes).value_or(""))) {
      footprint.add_old(join_path(prefix, path));
      footprint.add_generated(join_path(prefix, path));
    }
  }
}

void OpamTool::apply() const { run_installer("opam", m_request); }

}  // namespace stackmend
