#pragma once

#include "cli/command.h"
#include "host/disk_view.h"
#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// This machine, or the one that --root names. Throws InputError if that is no folder.
class ExaminedMachine {
 public:
  explicit ExaminedMachine(const Arguments& arguments, GivenPlatform given = {});
  ExaminedMachine(const ExaminedMachine&) = delete;
  ExaminedMachine& operator=(const ExaminedMachine&) = delete;

  const Machine& machine() const { return m_machine; }
  // The named targets, or the default one.
  std::vector<Target> targets(const Strings& names) const;

  static Option root_option();

 private:
  DiskView m_disk;
  Machine m_machine;
};

}  // namespace stackmend
