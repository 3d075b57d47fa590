#include "locate/visual_studio.h"

#include "base/answer_book.h"
#include "base/path.h"
#include "base/windows_path.h"

namespace stackmend {

// Its installer keeps a record of each, which is how one on another drive is found.
Strings visual_studios(const Machine& machine) {
  const auto directory_in = [&](const char* variable, const char* usual) {
    return machine.is_foreign || machine.variable(variable).empty()
               ? usual
               : from_windows_path(machine.variable(variable));
  };
  Strings directories;
  for (const std::string& path :
       machine.files.glob(directory_in("PROGRAMDATA", "/ProgramData") +
                          "/Microsoft/VisualStudio/Packages/_Instances/*/state.json")) {
    const std::string quoted = ask_text(machine.files, path, {"installation"}, [&] {
      const std::string state = machine.files.read_text(path).value_or("");
      return std::string(before(after(after(state, "\"installationPath\""), "\""), "\""));
    });
    if (!quoted.empty()) add_once(directories, from_windows_path(replace_all(quoted, "\\\\", "\\")));
  }
  for (const std::string& programs : {directory_in("PROGRAMFILES(X86)", "/Program Files (x86)"),
                                      directory_in("PROGRAMFILES", "/Program Files")}) {
    for (const std::string& path : machine.files.glob(programs + "/Microsoft Visual Studio/[0-9]*/*/Common7"))
      add_once(directories, std::string(parent_path(path)));
  }
  std::erase_if(directories,
                [&](const std::string& directory) { return !machine.files.is_directory(directory); });
  return directories;
}

}  // namespace stackmend
