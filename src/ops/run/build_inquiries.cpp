#include "ops/run/build_inquiries.h"

#include <thread>

#include "base/drive_path.h"
#include "base/path.h"
#include "host/child_process.h"
#include "host/file_change.h"
#include "ops/common/gpu_facts.h"

namespace stackmend {

std::optional<std::string> BuildInquiries::ask(const Strings& command,
                                               const adjust::Variables& variables) const {
  const ChildResult result =
      run_child({.arguments = command, .variables = variables, .time_limit = std::chrono::minutes(2)});
  return result.end.succeeded() ? std::optional(result.output) : std::nullopt;
}

std::optional<uint64_t> BuildInquiries::free_space(const std::string& directory) const {
  std::string existing = directory;
  while (existing.size() > 1 && m_machine.files.status(existing).kind == FileKind::absent)
    existing = std::string(parent_path(existing));
  if (!m_machine.files.is_directory(existing) || !is_writable(existing)) return std::nullopt;
  return free_bytes(existing);
}

std::vector<ComputeCapability> BuildInquiries::gpus() const {
  std::vector<ComputeCapability> capabilities;
  for (const NvidiaGpu& gpu : read_gpu(m_machine, knowledge(), m_gpu).nvidia) {
    if (gpu.capability) capabilities.push_back(*gpu.capability);
  }
  return capabilities;
}

size_t BuildInquiries::cores() const { return std::max(1U, std::thread::hardware_concurrency()); }

std::string BuildInquiries::store() const {
  const std::string home = m_machine.variable("HOME");
  for (const std::string& directory :
       {m_machine.variable("XDG_DATA_HOME"), m_machine.variable("LOCALAPPDATA"),
        home.empty() ? "" : home + "/.local/share"}) {
    std::string store = normal_path(directory + "/stackmend/run");
    // It goes into lists of directories.
    if (directory.starts_with('/') && split_directory_list(directory).size() == 1 && free_space(store))
      return store;
  }
  return m_machine.working_directory + "/.stackmend/run";
}

}  // namespace stackmend
