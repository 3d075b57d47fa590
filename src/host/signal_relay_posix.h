#pragma once

#include <chrono>
#include <csignal>
#include <deque>

#include "host/spawn_posix.h"

// No other layer includes it.
namespace stackmend {

// Whether the signal asks a program to end.
bool is_stop_signal(int number);

// Gives a command each signal that is sent to this process, unless the command has got it too.
//
// A signal does not say whether it was sent to one process, to its group, or to each process of a job. So
// a witness, an idle process beside the command, reports what it gets: the command has got that as well.
class SignalRelay {
 public:
  // Holds the signals back until `follow`.
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  ~SignalRelay();

  // What the command is to inherit.
  const sigset_t& original_mask() const { return m_original_mask; }
  // Returns when the command has ended, and leaves it unreaped. `resize` answers whether the size of the
  // command's terminal has changed. False if it is still running after `time_limit`.
  bool follow(pid_t command, const std::function<bool()>& resize,
              std::optional<std::chrono::seconds> time_limit);
  bool was_asked_to_stop() const { return m_was_asked_to_stop; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Waiting {
    int number;
    Clock::time_point due;
  };

  void listen_to(int number);
  bool was_ignored(int number) const;
  void start_witness();
  void read_own_signals(const std::function<bool()>& resize);
  // Whether the witness answered a question.
  bool read_witness();
  void catch_up_with_witness();
  void pass_on_due_signals();
  void stop_with_command();
  bool is_command_stopped() const;

  Channel m_own = open_pipe();
  Channel m_reports = open_pipe();
  Channel m_questions = open_pipe();
  sigset_t m_original_mask{};
  sigset_t m_listened{};
  std::map<int, struct sigaction> m_previous;
  pid_t m_command = 0;
  pid_t m_witness = -1;
  std::deque<Waiting> m_waiting;
  std::map<int, Clock::time_point> m_witnessed;
  bool m_was_asked_to_stop = false;
  bool m_was_asked_to_pause = false;
};

}  // namespace stackmend
