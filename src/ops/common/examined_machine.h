#pragma once

#include "host/disk_view.h"
#include "model/environment.h"
#include "model/machine.h"
#include "ops/request.h"

namespace stackmend {

// This machine, or the one under another root. Throws InputError if that is not a directory.
class ExaminedMachine {
 public:
  explicit ExaminedMachine(const MachineOptions& options);
  ExaminedMachine(const ExaminedMachine&) = delete;
  ExaminedMachine& operator=(const ExaminedMachine&) = delete;

  const Machine& machine() const { return m_machine; }
  // What goes before one of its paths to make one of this machine. Empty for this machine.
  const std::string& root() const { return m_root; }
  // The named targets, or the default one.
  std::vector<Target> targets(const Strings& names) const;
  Target target(const std::optional<std::string>& name) const;

 private:
  std::string m_root;
  DiskView m_disk;
  Machine m_machine;
};

}  // namespace stackmend
