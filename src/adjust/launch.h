#pragma once

#include "adjust/invocation.h"
#include "base/file_view.h"

namespace stackmend::adjust {

struct SupportFile {
  std::string path;
  std::string contents;
  bool is_program = false;
};

// All that running an invocation takes, with or without stackmend.
struct Launch {
  std::vector<Strings> commands;  // the user's is the last
  Variables variables;
  std::string directory;
  std::vector<SupportFile> files;
  std::string new_directory;
};

// The support files go into directories of `store` that are named after their contents, so that no later run
// changes what an earlier printed command does.
Launch launch_of(const Invocation& invocation, const FileView& files, const std::string& store);

}  // namespace stackmend::adjust
