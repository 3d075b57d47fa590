#pragma once

#include "model/action.h"
#include "repair/tool_run.h"

// A fault in the variables is mended by a few lines of POSIX shell that run when the environment is
// activated, and by others that put the variables back when it is left. For a list of directories they take
// out or add the entries in question, whatever else the list holds by then.
namespace stackmend {

class Activation {
 public:
  // `now` has the variables that `changes` start from. Throws RepairError if the environment has no
  // activation script to which the lines could be added.
  Activation(std::string environment, std::vector<SetVariable> changes, ProcessVariables now);

  // From the environment's directory on.
  Strings files() const;
  // An earlier repair has put these very lines in.
  bool is_in_place() const;
  void write() const;
  // Runs the activation in a shell, and returns the variables with what it made of those in question.
  ProcessVariables variables_afterwards() const;
  // What the user types to get them.
  Strings command(const std::string& conda_program) const;

 private:
  std::string text_of(const std::string& file) const;
  std::string lines_on_entering() const;
  std::string lines_on_leaving() const;

  std::string m_environment;
  std::vector<SetVariable> m_changes;
  ProcessVariables m_now;
  bool m_is_conda;
};

}  // namespace stackmend
