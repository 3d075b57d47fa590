#include "cli/command_line.h"
#include "host/this_process.h"

int main(int argc, char** argv) {
  stackmend::prepare_process();
  return stackmend::run_command_line(stackmend::process_arguments({argv + 1, argv + argc}));
}
