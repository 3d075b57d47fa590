#include <algorithm>

#include "base/url_mask.h"
#include "cli/command_line.h"
#include "host/this_process.h"

int main(int argc, char** argv) {
  stackmend::prepare_process();
  const stackmend::Strings arguments = stackmend::process_arguments({argv + 1, argv + argc});
  // A process list shows these very bytes.
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    const auto [start, length, is_doubtful] = stackmend::find_login(argument);
    std::fill_n(argv[i] + start, is_doubtful ? argument.size() - start : length, '*');
  }
  return stackmend::run_command_line(arguments);
}
