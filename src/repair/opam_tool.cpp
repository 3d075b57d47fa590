#include "repair/opam_tool.h"

#include "repair/repair_error.h"

namespace stackmend {

OpamTool::OpamTool(const ProcessVariables& variables, const std::vector<PackageChange>& changes) {
  InstallPackages rebuild{.installer = changes.front().installer, .reinstall = true, .options = {"--yes"}};
  for (const PackageChange& change : changes) rebuild.requirements.push_back(change.name);
  m_request = {
      .arguments = command_for(rebuild), .variables = variables, .time_limit = k_installer_time_limit};
  m_request.arguments.front() = find_installer("opam", variables, {});
  if (m_request.arguments.front().empty())
    throw RepairError("this switch's packages are opam's, and opam is not on PATH");
  // It would offer to run the system's package manager, under sudo.
  m_request.variables["OPAMNODEPEXTS"] = "1";
}

void OpamTool::apply() const { run_installer("opam", m_request); }

}  // namespace stackmend
