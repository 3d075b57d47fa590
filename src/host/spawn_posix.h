#pragma once

#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>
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

// Waits where the descriptor does not block by itself. After a failure, errno says why.
bool write_whole(int descriptor, std::string_view bytes);

// For a forked helper, which must keep no pipe from reaching its end.
void close_all_but(int first, int second);

// Signals go to the other threads, and a write to a closed pipe only fails.
std::thread thread_without_signals(std::function<void()> work);

struct SpawnRequest {
  const Strings& arguments;
  const std::map<std::string, std::string>& variables;
  std::string working_directory;
  std::array<int, 3> streams = {-1, -1, -1};  // input, output, errors; -1 inherits
  bool own_group = false;
  const sigset_t* blocked_signals = nullptr;  // none without it
  std::string filler;  // a file that the child has open under each of the numbers below
  std::vector<int> filled;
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
