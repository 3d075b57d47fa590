#include "model/action.h"

#include "base/path.h"

namespace stackmend {
namespace {

Strings installer_command(const Installer& installer, const std::string& verb) {
  switch (installer.kind) {
    case Installer::Kind::uv:
      return {"uv", "pip", verb, "--python", installer.target};
    case Installer::Kind::conda:
      return {installer.program, verb == "uninstall" ? "remove" : verb, "--prefix", installer.target};
    case Installer::Kind::opam: {
      // A switch is the directory _opam of a project, or a directory of opam's root.
      const std::string parent(parent_path(installer.target));
      const std::string name(file_name(installer.target));
      if (name == "_opam") return {"opam", verb, "--switch", parent};
      return {"opam", verb, "--root", parent, "--switch", name};
    }
    case Installer::Kind::pip:
    case Installer::Kind::system:
      break;
  }
  return {installer.target, "-m", "pip", verb};
}

// Names come from package metadata, so one that looks like an option must not become one.
void append_names(Strings& command, const Strings& names) {
  if (std::any_of(names.begin(), names.end(), [](const auto& name) { return name.starts_with('-'); })) {
    command.emplace_back("--");
  }
  command.insert(command.end(), names.begin(), names.end());
}

Strings command_of(const InstallPackages& install) {
  const bool rebuilds = install.reinstall && install.installer.kind == Installer::Kind::opam;
  Strings command = installer_command(install.installer, rebuilds ? "reinstall" : "install");
  if (install.reinstall && !rebuilds) {
    command.emplace_back(install.installer.kind == Installer::Kind::uv ? "--reinstall" : "--force-reinstall");
    if (install.installer.kind != Installer::Kind::conda) command.emplace_back("--no-deps");
  }
  command.insert(command.end(), install.options.begin(), install.options.end());
  append_names(command, install.requirements);
  return command;
}

Strings command_of(const RemovePackages& remove) {
  Strings command = installer_command(remove.installer, "uninstall");
  append_names(command, remove.names);
  return command;
}

Strings command_of(const SetVariable& change) {
  if (!change.value) return {"unset", change.name};
  return {"export", change.name + "=" + *change.value};
}

Strings command_of(const ManualCommand& manual) { return manual.arguments; }

Strings command_of(const LiftQuarantine& lift) {
  Strings command = {"xattr", "-d", "com.apple.quarantine"};
  for (const LiftQuarantine::File& file : lift.files) command.push_back(file.path);
  return command;
}

}  // namespace

Strings command_for(const Action& action) {
  return std::visit([](const auto& each) { return command_of(each); }, action);
}

}  // namespace stackmend
