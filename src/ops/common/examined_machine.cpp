#include "ops/common/examined_machine.h"

#include "base/cpu_level.h"
#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "host/this_process.h"
#include "host/this_system.h"
#include "probe/machine_os.h"
#include "probe/target.h"

namespace stackmend {
namespace {

std::string root_of(const MachineOptions& options) {
  if (!options.root) return "";
  const DiskView disk;
  std::string root = disk.real_path(join_path(process_working_directory(), *options.root));
  if (options.root->empty() || !disk.list(root))
    throw FieldError({RequestField::root},
                     compose(" {}: that is not a directory that can be read", *options.root));
  return root == "/" ? "" : root;
}

}  // namespace

ExaminedMachine::ExaminedMachine(const MachineOptions& options)
    : m_root(root_of(options)),
      m_disk(m_root),
      m_machine{.files = m_disk,
                .variables = process_variables(),
                .working_directory = m_disk.has_root() ? "" : process_working_directory(),
                .cpu_level = host_cpu_level(),
                .is_foreign = m_disk.has_root(),
                .given = options.platform} {
  m_machine.os = m_disk.has_root() ? probe_os(m_disk) : host_os();
  m_machine.architecture = host_architecture();
  if (!m_machine.is_foreign) drop_own_tool_environment(m_machine, process_executable());
}

std::vector<Target> ExaminedMachine::targets(const Strings& names) const {
  std::vector<Target> found;
  for (const std::string& name : names) found.push_back(probe_target(m_machine, name));
  if (names.empty()) found.push_back(probe_default_target(m_machine, process_executable()));
  return found;
}

Target ExaminedMachine::target(const std::optional<std::string>& name) const {
  return std::move(targets(name ? Strings{*name} : Strings()).front());
}

}  // namespace stackmend
