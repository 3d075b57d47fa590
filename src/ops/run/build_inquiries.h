#pragma once

#include "adjust/adjustment.h"
#include "ops/command.h"

namespace stackmend {

// Answers from this machine.
class BuildInquiries : public adjust::Inquiries {
 public:
  BuildInquiries(const Machine& machine, const Arguments& arguments)
      : m_machine(machine), m_arguments(arguments) {}

  std::optional<std::string> ask(const Strings& command, const adjust::Variables& variables) const override;
  std::optional<uint64_t> free_space(const std::string& folder) const override;
  std::vector<ComputeCapability> cards() const override;
  size_t cores() const override;

  // Where shims stay: the user's data folder, or the working folder where that cannot be used.
  std::string store() const;

 private:
  const Machine& m_machine;
  const Arguments& m_arguments;
};

}  // namespace stackmend
