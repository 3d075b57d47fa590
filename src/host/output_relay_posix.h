#pragma once

#include <mutex>
#include <thread>

#include "host/spawn_posix.h"

// No other layer includes it.
namespace stackmend {

// Lets one of a command's streams reach its destination, and hands a copy to `listen` in whole lines.
//
// A file is given to the command itself and read back, so that seeking, syncing and a full disk are as
// they would be. For a terminal the command gets a pseudo-terminal, and otherwise a pipe. Each relay has its
// own thread, since a destination that takes nothing must hold up neither the other stream nor a signal.
class OutputRelay {
 public:
  using Listener = std::function<void(std::string_view)>;

  OutputRelay(int destination, Listener listen);
  OutputRelay(const OutputRelay&) = delete;
  ~OutputRelay() { finish(); }

  // What the command is to write to. Nothing if that is the destination itself.
  std::optional<int> stream() const {
    return m_route == Route::carried ? std::optional(m_channel.writer.get()) : std::nullopt;
  }
  // Whether it changed.
  bool copy_window_size() const;
  // Carries what the command has written, and leaves a process to carry what its background jobs write.
  void finish();
  // The errno with which output was lost behind the command's back, or 0.
  int error() const { return m_error; }

 private:
  enum class Route { carried, read_back, unseen };

  void choose_route();
  void carry_until_finished();
  void read_back_until_finished();
  // Whether anything was waiting.
  bool carry();
  void hear(std::string_view bytes);
  void close_source();
  void leave_carrier() const;

  const int m_destination;
  const Listener m_listen;
  Route m_route = Route::carried;
  bool m_closes_with_destination = false;
  Channel m_channel;
  Channel m_finishing = open_pipe();
  mutable std::mutex m_source_mutex;
  std::string m_held;
  int m_error = 0;
  std::thread m_thread;
};

}  // namespace stackmend
