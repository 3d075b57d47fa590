// For each line "PACKAGE VERSION NAME" of standard input, prints what the built-in history says of that name.
#include <iostream>

#include "history/history.h"

int main() {
  using namespace stackmend;
  std::string package;
  std::string version;
  std::string name;
  while (std::cin >> package >> version >> name) {
    const PackageHistory& history = *built_in_history().package(package);
    const Presence presence = history.look_up(*history.find_release(version), name).presence;
    std::cout << Strings{"present", "missing", "unknown"}[static_cast<size_t>(presence)] << '\n';
  }
}
