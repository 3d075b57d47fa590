#pragma once

#include "adjust/adjustment.h"
#include "ops/request.h"

namespace stackmend {

// Answers from this machine.
class BuildInquiries : public adjust::Inquiries {
 public:
  BuildInquiries(const Machine& machine, const GpuOptions& gpu) : m_machine(machine), m_gpu(gpu) {}

  std::optional<std::string> ask(const Strings& command, const adjust::Variables& variables) const override;
  std::optional<uint64_t> free_space(const std::string& directory) const override;
  std::vector<ComputeCapability> gpus() const override;
  size_t cores() const override;

  // Where shims stay: the user's data directory, or the working directory where that cannot be used.
  std::string store() const;

 private:
  const Machine& m_machine;
  const GpuOptions& m_gpu;
};

}  // namespace stackmend
