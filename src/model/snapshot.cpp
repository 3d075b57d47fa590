#include "model/snapshot.h"

namespace stackmend {

Action action_for(Strings command) {
  const std::string name(command.size() == 2 ? before(command[1], "=") : "");
  // Shells write a variable's name without quotes.
  if (!name.empty() && std::all_of(name.begin(), name.end(), is_word_character)) {
    if (command[0] == "unset" && name == command[1]) return SetVariable{name, std::nullopt};
    if (command[0] == "export" && name != command[1])
      return SetVariable{name, std::string(after(command[1], "="))};
  }
  return ManualCommand{std::move(command)};
}

}  // namespace stackmend
