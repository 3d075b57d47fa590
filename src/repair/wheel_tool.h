#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "model/repair_plan.h"
#include "repair/tool_run.h"

namespace stackmend {

// pip or uv, aimed at one environment. It installs only what has been downloaded, and ignores its own
// configuration, so it adds nothing and asks no index.
class WheelTool {
 public:
  // Takes the tool that `changes` name if it can be found, else the other. An environment without pip gets
  // by with the one that its Python bundles. Throws RepairError if there is none.
  WheelTool(const Machine& machine, const PythonEnvironment& environment,
            const std::vector<PackageChange>& changes);

  bool is_uv() const { return m_is_uv; }
  std::string name() const { return m_is_uv ? "uv" : "pip"; }

  // Puts the wheel into `directory`. `index` has the variables by which the tool finds what the build needs.
  void build(const std::string& source, const std::string& directory, const std::string& scratch,
             const ProcessVariables& index) const;
  // Only with uv: what `requirements`, a file, resolve to, as lines of "name==version". No source is built.
  // Empty if there is no solution.
  Strings resolve(const std::string& requirements, const std::string& scratch,
                  const ProcessVariables& index) const;
  void apply(const std::vector<PackageChange>& changes, const std::string& directory,
             const std::string& scratch) const;

 private:
  ChildRequest request_for(const Strings& arguments, const std::string& scratch) const;

  const Machine& m_machine;
  std::string m_python;
  Strings m_command;
  bool m_is_uv = false;
};

}  // namespace stackmend
