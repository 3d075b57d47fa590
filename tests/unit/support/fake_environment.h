#pragma once

#include <gmock/gmock.h>

#include "model/finding.h"
#include "model/machine.h"
#include "support/memory_view.h"

namespace stackmend {

// A venv at /env over a Python at /python, in memory, and `check` on it.
class FakeEnvironment : public testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;

  explicit FakeEnvironment(const std::string& python_version = "3.11");

  // Paths are relative to site-packages.
  void write(const Files& modules);
  // Writes the files with a dist-info that records them. `headers` go into its METADATA.
  void install(const std::string& name, const std::string& version, const Files& modules,
               const std::string& headers = "");

  Report report(const Strings& imports = {});
  // "severity code: summary" for each error and warning.
  Strings findings(const Strings& imports = {});
  // The first command of the first finding's first remedy.
  std::string first_command();

  MemoryView files;
  Machine machine{.files = files};
  std::string site;
  std::string target = "/env";
};

}  // namespace stackmend
