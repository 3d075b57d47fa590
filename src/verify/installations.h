#pragma once

#include "knowledge/table.h"
#include "model/environment.h"
#include "model/gpu.h"
#include "model/machine.h"

namespace stackmend::verify {

// One framework on this machine, and how its runner is made and started.
struct Installation {
  const Table* runner = nullptr;  // its row of data/verify/runners.toml
  std::string version;            // where files say it
  std::string python;
  Strings build;  // makes NAME_runner in the directory that holds the runners' sources
  std::map<std::string, std::string> variables;
  // It is merely on the machine, and neither named nor part of the target.
  bool is_incidental = false;

  const std::string& name() const { return runner->text("name"); }
};

const std::vector<Table>& runner_rows();
// By its name or an alias. Throws InputError.
const Table& runner_named(const std::string& name);

struct SearchScope {
  const Machine& machine;
  const PythonEnvironment* python = nullptr;
  std::string path;  // the target that the user named, if any
  const CudaInstalls& cuda;
  std::optional<ComputeCapability> gpu;
};

// A framework that is asked for is also looked for outside the target, and a Python one is tried in any case.
std::optional<Installation> find_installation(const Table& runner, const SearchScope& scope,
                                              bool is_asked_for);

}  // namespace stackmend::verify
