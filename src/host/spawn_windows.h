#pragma once

#include "host/child_process.h"
#include "host/native_windows.h"

// Starting a process on Windows. No other layer includes it.
namespace stackmend {

struct Channel {
  Handle reader;
  Handle writer;
};

// Neither end is inherited, unless it is named in SpawnRequest::streams.
Channel open_pipe();
// What is waiting, which may be nothing. The reader is closed at the end of the stream.
std::string read_waiting(Handle& reader);

struct SpawnRequest {
  const Strings& arguments;
  const std::map<std::string, std::string>& variables;
  std::string working_directory;
  std::array<HANDLE, 3> streams{};  // input, output, errors
  bool own_group = false;           // Ctrl-C does not reach it
};

struct Spawned {
  Handle process;
  Handle job;  // closing it, or this process's end, kills the child with its descendants
  int error = 0;
};

Spawned spawn(const SpawnRequest& request);
bool has_ended(const Spawned& child, DWORD patience_ms = 0);
ChildEnd wait_for(const Spawned& child);
// What the child has left running may outlive this process.
void set_free(const Spawned& child);

}  // namespace stackmend
