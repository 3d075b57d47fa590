#pragma once

#include <unistd.h>

#include <array>
#include <utility>

#include "host/child_process.h"

// What the POSIX files of this layer share. No other layer includes it.
namespace stackmend {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : m_number(number) {}
  Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(m_number, other.m_number);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return m_number; }
  void close() {
    if (m_number >= 0) ::close(std::exchange(m_number, -1));
  }

 private:
  int m_number;
};

struct Channel {
  Descriptor reader;
  Descriptor writer;
};

// Neither end is inherited, unless it is named in SpawnRequest::streams.
Channel open_pipe();

struct SpawnRequest {
  const Strings& arguments;
  const std::map<std::string, std::string>& variables;
  std::string working_folder;
  std::array<int, 3> streams = {-1, -1, -1};  // input, output, errors; -1 inherits
  bool own_group = false;
};

struct Spawned {
  pid_t id = 0;
  int error = 0;
};

Spawned spawn(const SpawnRequest& request);
// Leaves the child unreaped, so that its id cannot pass to another process before it is signalled.
bool has_ended(pid_t child);
ChildEnd wait_for(pid_t child);

}  // namespace stackmend
