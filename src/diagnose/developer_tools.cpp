#include "diagnose/developer_tools.h"

#include "base/format.h"
#include "base/path.h"
#include "locate/visual_studio.h"

namespace stackmend {
namespace {

void settle_tools(LogFinding& lost, std::string fact, std::string advice = "") {
  lost.drop_candidates();
  lost.finding.evidence.push_back({.text = std::move(fact)});
  if (!advice.empty()) lost.finding.remedies.insert(lost.finding.remedies.begin(), {std::move(advice)});
}

void look_for_visual_studio(LogFinding& lost, const Machine& machine) {
  const Strings directories = visual_studios(machine);
  if (directories.empty())
    return settle_tools(lost, "no Visual Studio and no Build Tools are installed here");
  for (auto directory = directories.rbegin(); directory != directories.rend(); ++directory) {
    const Strings toolsets = machine.files.glob(*directory + "/VC/Tools/MSVC/*/bin");
    if (toolsets.empty()) continue;
    return settle_tools(lost, compose("{} has MSVC {}", *directory, file_name(parent_path(toolsets.back()))),
                        compose("build in its \"x64 Native Tools Command Prompt\", or first run "
                                "{}/VC/Auxiliary/Build/vcvars64.bat in cmd",
                                *directory));
  }
  settle_tools(lost, compose("{} is installed without its C++ compiler", directories.back()),
               "add \"Desktop development with C++\" in the Visual Studio Installer");
}

void look_for_xcode(LogFinding& lost, const Machine& machine) {
  const FileView& files = machine.files;
  const auto has_compiler = [&](const std::string& directory) {
    return files.is_file(directory + "/usr/bin/clang") ||
           files.is_file(directory + "/Toolchains/XcodeDefault.xctoolchain/usr/bin/clang");
  };
  Strings directories = files.glob("/Applications/Xcode*.app/Contents/Developer");
  directories.emplace_back("/Library/Developer/CommandLineTools");
  const auto usable = std::find_if(directories.begin(), directories.end(), has_compiler);
  const std::string named = machine.variable("DEVELOPER_DIR");
  const std::string chosen =
      named.empty() ? files.link_target("/var/db/xcode_select_link").value_or("") : named;
  if (has_compiler(chosen) || has_compiler(chosen + "/Contents/Developer")) return;
  if (usable == directories.end())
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
