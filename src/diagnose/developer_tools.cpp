#include "diagnose/developer_tools.h"

#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"

namespace stackmend {
namespace {

// Its installer keeps a record of each, which is how one on another drive is found.
Strings visual_studios(const Machine& machine) {
  const auto folder_in = [&](const char* variable, const char* usual) {
    return machine.is_foreign || machine.variable(variable).empty()
               ? usual
               : from_windows_path(machine.variable(variable));
  };
  Strings folders;
  for (const std::string& path :
       machine.files.glob(folder_in("PROGRAMDATA", "/ProgramData") +
                          "/Microsoft/VisualStudio/Packages/_Instances/*/state.json")) {
    const std::string state = machine.files.read_text(path).value_or("");
    const std::string_view quoted = before(after(after(state, "\"installationPath\""), "\""), "\"");
    if (!quoted.empty()) add_once(folders, from_windows_path(replace_all(quoted, "\\\\", "\\")));
  }
  for (const std::string& programs : {folder_in("PROGRAMFILES(X86)", "/Program Files (x86)"),
                                      folder_in("PROGRAMFILES", "/Program Files")}) {
    for (const std::string& path : machine.files.glob(programs + "/Microsoft Visual Studio/[0-9]*/*/Common7"))
      add_once(folders, std::string(parent_path(path)));
  }
  std::erase_if(folders, [&](const std::string& folder) { return !machine.files.is_folder(folder); });
  return folders;
}

void settle_tools(LogFinding& lost, std::string fact, std::string advice = "") {
  lost.drop_candidates();
  lost.finding.evidence.push_back({.text = std::move(fact)});
  if (!advice.empty()) lost.finding.remedies.insert(lost.finding.remedies.begin(), {std::move(advice)});
}

void look_for_visual_studio(LogFinding& lost, const Machine& machine) {
  const Strings folders = visual_studios(machine);
  if (folders.empty()) return settle_tools(lost, "no Visual Studio and no Build Tools are installed here");
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
    const Strings toolsets = machine.files.glob(*folder + "/VC/Tools/MSVC/*/bin");
    if (toolsets.empty()) continue;
    return settle_tools(lost, compose("{} has MSVC {}", *folder, file_name(parent_path(toolsets.back()))),
                        compose("build in its \"x64 Native Tools Command Prompt\", or first run "
                                "{}/VC/Auxiliary/Build/vcvars64.bat in cmd",
                                *folder));
  }
  settle_tools(lost, compose("{} is installed without its C++ compiler", folders.back()),
               "add \"Desktop development with C++\" in the Visual Studio Installer");
}

void look_for_xcode(LogFinding& lost, const Machine& machine) {
  const FileView& files = machine.files;
  const auto has_compiler = [&](const std::string& folder) {
    return files.is_file(folder + "/usr/bin/clang") ||
           files.is_file(folder + "/Toolchains/XcodeDefault.xctoolchain/usr/bin/clang");
  };
  Strings folders = files.glob("/Applications/Xcode*.app/Contents/Developer");
  folders.emplace_back("/Library/Developer/CommandLineTools");
  const auto usable = std::find_if(folders.begin(), folders.end(), has_compiler);
  const std::string named = machine.variable("DEVELOPER_DIR");
  const std::string chosen =
      named.empty() ? files.link_target("/var/db/xcode_select_link").value_or("") : named;
  if (has_compiler(chosen) || has_compiler(chosen + "/Contents/Developer")) return;
  if (usable == folders.end())
    return settle_tools(lost, "neither Xcode nor its command line tools are installed here");
  if (chosen.empty()) return;
  settle_tools(lost, compose("{} is selected and has no compiler; {} has one", chosen, *usable));
  lost.finding.remedies.insert(
      lost.finding.remedies.begin(),
      {.summary = "use " + *usable, .actions = {SetVariable{"DEVELOPER_DIR", *usable}}});
  lost.is_checked = true;
}

}  // namespace

void look_for_developer_tools(LogFinding& lost, const Machine& machine) {
  const bool is_gnu = contains(lost.finding.subject, "gcc") || contains(lost.finding.subject, "g++") ||
                      contains(lower(lost.finding.subject), "fortran");
  if (machine.os == Os::windows && !is_gnu) look_for_visual_studio(lost, machine);
  if (machine.os == Os::macos) look_for_xcode(lost, machine);
}

}  // namespace stackmend
