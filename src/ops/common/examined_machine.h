#pragma once

#include "host/disk_view.h"
#include "model/environment.h"
#include "model/machine.h"
#include "ops/command.h"

namespace stackmend {

// This machine, or the one that --root names. Throws InputError if that is no folder.
class ExaminedMachine {
 public:
  explicit ExaminedMachine(const Arguments& arguments, GivenPlatform given = {});
  ExaminedMachine(const ExaminedMachine&) = delete;
  ExaminedMachine& operator=(const ExaminedMachine&) = delete;

  const Machine& machine() const { return m_machine; }
  // What goes before one of its paths to make one of this machine. Empty without --root.
  const std::string& root() const { return m_root; }
  // The named targets, or the default one.
  std::vector<Target> targets(const Strings& names) const;

  static Option root_option();

 private:
  std::string m_root;
  DiskView m_disk;
  Machine m_machine;
};

}  // namespace stackmend
