#include "cli/command_line.h"
#include "host/this_process.h"

#ifdef STACKMEND_JEMALLOC
// jemalloc's options. Huge pages spare `check` two thirds of its page faults.
const char* malloc_conf = "thp:always";
#endif

int main(int argc, char** argv) {
  stackmend::prepare_process();
  return stackmend::run_command_line(stackmend::process_arguments({argv + 1, argv + argc}));
}
