#pragma once

#include <map>

#include "base/text.h"

// Docker's "Dockerfile reference", and as much of the shell's grammar as tells which commands a RUN line has.
namespace stackmend {

struct DockerInstruction {
  size_t line = 0;
  std::string keyword;  // in upper case
  Strings flags;        // "--platform=linux/arm64"
  // Its lines are joined. The lines of a here-document follow, each after a line end.
  std::string arguments;
};

std::vector<DockerInstruction> parse_dockerfile(std::string_view text);

// Each simple command as its words, without quotes and redirections; the JSON form is one command. Variables
// are filled in. What only a shell could know, such as `$(uname)` or a variable that is not given, keeps its
// `$`.
std::vector<Strings> split_commands(std::string_view text,
                                    const std::map<std::string, std::string>& variables);

}  // namespace stackmend
