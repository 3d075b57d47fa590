#pragma once

#include <optional>
#include <string>

namespace stackmend {

// While it lives, the first Ctrl-C, hang-up or request to terminate is only noted, so that the work in hand
// can be taken back. The second ends the process.
class StopRequests {
 public:
  StopRequests();
  StopRequests(const StopRequests&) = delete;
  ~StopRequests();

  static bool has_come();
  static int signal_number();
};

// A line that the user types. Nothing at the end of the input.
std::optional<std::string> read_typed_line();

}  // namespace stackmend
