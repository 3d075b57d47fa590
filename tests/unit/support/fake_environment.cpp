#include "support/fake_environment.h"

#include "base/format.h"
#include "diagnose/check.h"
#include "probe/target.h"

namespace stackmend {

FakeEnvironment::FakeEnvironment(const std::string& python_version)
    : site("/env/lib/python" + python_version + "/site-packages") {
  files.add("/python/bin/python" + python_version, "#!");
  files.add(compose("/python/lib/python{}/os.py", python_version), "from posix import *\n");
  files.add_link("/env/bin/python", "/python/bin/python" + python_version);
  files.add("/env/pyvenv.cfg", "home = /python/bin\ninclude-system-site-packages = false\n");
  for (const char* module : {"__future__", "contextlib", "typing"}) {
    files.add(compose("/python/lib/python{}/{}.py", python_version, module), "def __getattr__(name): pass\n");
  }
  files.add_directory(site);
}

void FakeEnvironment::write(const Files& modules) {
  for (const auto& [path, text] : modules) files.add(site + "/" + path, text);
}

void FakeEnvironment::install(const std::string& name, const std::string& version, const Files& modules,
                              const std::string& headers) {
  std::string record;
  for (const auto& [path, text] : modules)
    record += compose("{},sha256={},{}\n", path, std::hash<std::string>()(text), text.size());
  write(modules);
  const std::string directory = compose("{}-{}.dist-info/", replace_all(name, "-", "_"), version);
  write({{directory + "METADATA", compose("Name: {}\nVersion: {}\n{}", name, version, headers)},
         {directory + "RECORD", record}});
}

Report FakeEnvironment::report(const Strings& imports) {
  return check(machine, {probe_target(machine, target)}, {.imports = imports});
}

Strings FakeEnvironment::findings(const Strings& imports) {
  Strings lines;
  for (const Finding& finding : report(imports).findings) {
    if (finding.severity != Severity::note)
      lines.push_back(
          compose("{} {}: {}", name_of(finding.severity), name_of(finding.code), finding.summary));
  }
  return lines;
}

std::string FakeEnvironment::first_command() {
  return join(command_for(report().findings.at(0).remedies.at(0).actions.at(0)), " ");
}

}  // namespace stackmend
