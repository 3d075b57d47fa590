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

std::string root_of(const Arguments& arguments) {
  if (!arguments.has("--root")) return "";
  const DiskView disk;
  std::string root = disk.real_path(join_path(process_working_folder(), arguments.value("--root")));
  if (arguments.value("--root").empty() || !disk.list(root)) {
    throw InputError(compose("--root {}: that is no folder that can be read", arguments.value("--root")));
  }
  return root == "/" ? "" : root;
}

}  // namespace

ExaminedMachine::ExaminedMachine(const Arguments& arguments, GivenPlatform given)
    : m_root(root_of(arguments)),
      m_disk(m_root),
      m_machine{.files = m_disk,
                .variables = process_variables(),
                .working_folder = m_disk.has_root() ? "" : process_working_folder(),
                .cpu_level = host_cpu_level(),
                .is_foreign = m_disk.has_root(),
                .given = std::move(given)} {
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

Option ExaminedMachine::root_option() {
  return {"--root", "DIR",
          "The files of another machine, mounted or unpacked at DIR; TARGET is a path on that machine"};
}

}  // namespace stackmend
