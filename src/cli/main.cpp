#include <algorithm>

#include "cli/command_line.h"
#include "formats/url.h"
#include "host/this_process.h"

int main(int argc, char** argv) {
  stackmend::prepare_process();
  const stackmend::Strings arguments = stackmend::process_arguments({argv + 1, argv + argc});
  // A process list shows these very bytes.
  for (int i = 1; i < argc; ++i) {
    const auto [offset, length] = stackmend::find_credentials(argv[i]);
    std::fill_n(argv[i] + offset, length, '*');
  }
  return stackmend::run_command_line(arguments);
}
