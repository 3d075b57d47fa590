#include "host/signal_relay_posix.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <cerrno>
#include <cstring>
#include <tuple>

namespace stackmend {
namespace {

constexpr std::array k_stop_signals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
constexpr std::array k_other_relayed_signals = {SIGURG, SIGXCPU, SIGTSTP, SIGCONT};
// Slurm and systemd signal the processes of a job one after another.
constexpr std::chrono::milliseconds k_same_sending{100};
constexpr int k_witness_answer_milliseconds = 2000;
constexpr int k_milliseconds_between_looks_at_the_clock = 100;

// With the number 0, the witness's answer to a question.
struct SignalNote {
  int number = 0;
  pid_t sender = 0;
};

// A handler may do little, so it writes a note here.
int g_signal_pipe = -1;

void note_signal(int number, siginfo_t* origin, void*) {
  const int saved = errno;
  const SignalNote note{number, origin != nullptr ? origin->si_pid : 0};
  std::ignore = ::write(g_signal_pipe, &note, sizeof note);
  errno = saved;
}

void take_notes_of(int number) {
  struct sigaction action {};
  action.sa_sigaction = note_signal;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(number, &action, nullptr);
}

std::optional<SignalNote> next_note(const Descriptor& pipe) {
  SignalNote note;
  return ::read(pipe.get(), &note, sizeof note) == sizeof note ? std::optional(note) : std::nullopt;
}

// `pkill stackmend` misses the command, and so must miss the witness.
void drop_own_name() {
#ifdef __linux__
  ::prctl(PR_SET_NAME, "signal-witness");
  std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));
#endif
}

// A handler has run by the time that `read` returns, so an answer follows the notes of all earlier signals.
[[noreturn]] void be_witness(int questions, pid_t command) {
  for (char question = 0;;) {
    const ssize_t count = ::read(questions, &question, 1);
    if (count == 1) note_signal(0, nullptr, nullptr);
    if (count == 0) break;
  }
  // stackmend was killed, by a signal that was meant for the command and could not be passed on.
  ::kill(command, SIGKILL);
  ::_exit(0);
}

}  // namespace

bool is_stop_signal(int number) { return includes(k_stop_signals, number); }

SignalRelay::SignalRelay() {
  for (const Descriptor* end : {&m_own.reader, &m_own.writer, &m_reports.reader})
    ::fcntl(end->get(), F_SETFL, O_NONBLOCK);
  g_signal_pipe = m_own.writer.get();
  sigemptyset(&m_listened);
  for (const int number : k_stop_signals) listen_to(number);
  for (const int number : k_other_relayed_signals) listen_to(number);
  for (const int number : {SIGCHLD, SIGWINCH, SIGPIPE}) listen_to(number);
  ::pthread_sigmask(SIG_BLOCK, &m_listened, &m_original_mask);
}

SignalRelay::~SignalRelay() {
  if (m_witness > 0) {
    ::kill(m_witness, SIGKILL);
    wait_for(m_witness);
  }
  for (const auto& [number, action] : m_previous) ::sigaction(number, &action, nullptr);
  ::pthread_sigmask(SIG_SETMASK, &m_original_mask, nullptr);
}

void SignalRelay::listen_to(int number) {
  struct sigaction action {};
  ::sigaction(number, nullptr, &action);
  m_previous[number] = action;
  sigaddset(&m_listened, number);
  // As under nohup: the command inherits that a signal is ignored.
  if (!was_ignored(number) || number == SIGCHLD) take_notes_of(number);
}

bool SignalRelay::was_ignored(int number) const { return m_previous.at(number).sa_handler == SIG_IGN; }

// Without one, as under a limit on processes, every signal is passed on.
void SignalRelay::start_witness() {
  m_witness = ::fork();
  if (m_witness == 0) {
    drop_own_name();
    close_all_but(m_questions.reader.get(), m_reports.writer.get());
    g_signal_pipe = m_reports.writer.get();
    ::sigprocmask(SIG_UNBLOCK, &m_listened, nullptr);
    be_witness(m_questions.reader.get(), m_command);
  }
  m_reports.writer.close();
}

bool SignalRelay::follow(pid_t command, const std::function<bool()>& resize,
                         std::optional<std::chrono::seconds> time_limit) {
  const Clock::time_point start = Clock::now();
  const int patience = time_limit ? k_milliseconds_between_looks_at_the_clock : -1;
  m_command = command;
  // The command may set a handler for a signal that it inherited as ignored.
  for (const auto& [number, action] : m_previous) {
    if (was_ignored(number)) take_notes_of(number);
  }
  start_witness();
  ::pthread_sigmask(SIG_UNBLOCK, &m_listened, nullptr);
  while (!has_ended(command)) {
    if (time_limit && Clock::now() - start >= *time_limit) return false;
    std::array<pollfd, 2> pipes = {{{m_own.reader.get(), POLLIN, 0}, {m_reports.reader.get(), POLLIN, 0}}};
    ::poll(pipes.data(), pipes.size(), m_waiting.empty() && m_witnessed.empty() ? patience : 10);
    if ((pipes[1].revents & POLLHUP) != 0) m_reports.reader.close();
    // In this order, so that no pause of this process parts a signal from its twin.
    const Clock::time_point too_old = Clock::now() - k_same_sending;
    read_own_signals(resize);
    std::erase_if(m_witnessed, [&](const auto& each) { return each.second < too_old; });
    read_witness();
    pass_on_due_signals();
    if (m_was_asked_to_pause && is_command_stopped()) stop_with_command();
  }
  read_own_signals(resize);
  return true;
}

void SignalRelay::read_own_signals(const std::function<bool()>& resize) {
  while (const std::optional<SignalNote> note = next_note(m_own.reader)) {
    const int number = note->number;
    // The terminal's own signal may have come before the new size was passed on.
    if (number == SIGWINCH && resize()) ::kill(m_command, SIGWINCH);
    if (!is_stop_signal(number) && !includes(k_other_relayed_signals, number)) continue;
    if (number == SIGTSTP || number == SIGCONT) m_was_asked_to_pause = number == SIGTSTP;
    // It has signalled its parent or its group, and wants no echo.
    if (note->sender == m_command) continue;
    m_was_asked_to_stop |= is_stop_signal(number) && !was_ignored(number);
    if (!m_witnessed.contains(number)) m_waiting.push_back({number, Clock::now() + k_same_sending});
  }
}

bool SignalRelay::read_witness() {
  bool has_answered = false;
  while (const std::optional<SignalNote> note = next_note(m_reports.reader)) {
    has_answered |= note->number == 0;
    // Some commands, such as `timeout`, leave the group, and so miss what is sent to it.
    if (::getpgid(m_command) != ::getpgrp()) continue;
    m_witnessed[note->number] = Clock::now();
    std::erase_if(m_waiting, [&](const Waiting& each) { return each.number == note->number; });
  }
  return has_answered;
}

// On a busy machine it may not have run yet.
void SignalRelay::catch_up_with_witness() {
  if (m_reports.reader.get() < 0) return;
  write_whole(m_questions.writer.get(), "?");
  pollfd reports{m_reports.reader.get(), POLLIN, 0};
  while (!read_witness() && (reports.revents & POLLHUP) == 0 &&
         ::poll(&reports, 1, k_witness_answer_milliseconds) != 0) {
  }
}

void SignalRelay::pass_on_due_signals() {
  const Clock::time_point now = Clock::now();
  const auto is_one_due = [&] { return !m_waiting.empty() && m_waiting.front().due <= now; };
  if (is_one_due()) catch_up_with_witness();
  for (; is_one_due(); m_waiting.pop_front()) ::kill(m_command, m_waiting.front().number);
}

bool SignalRelay::is_command_stopped() const {
  siginfo_t state{};
  return ::waitid(P_PID, static_cast<id_t>(m_command), &state, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
         state.si_pid != 0;
}

// The shell watches this process, and must see it stop when the command does, and only then.
void SignalRelay::stop_with_command() {
  m_was_asked_to_pause = false;
  std::erase_if(m_waiting, [](const Waiting& each) { return each.number == SIGTSTP; });
  sigset_t pause;
  sigemptyset(&pause);
  sigaddset(&pause, SIGTSTP);
  struct sigaction handled {};
  ::sigaction(SIGTSTP, nullptr, &handled);
  ::pthread_sigmask(SIG_BLOCK, &pause, nullptr);
  std::signal(SIGTSTP, SIG_DFL);
  std::raise(SIGTSTP);
  // A SIGCONT from now on discards the pending signal. An earlier one has woken the command.
  if (!is_command_stopped()) std::signal(SIGTSTP, SIG_IGN);
  ::pthread_sigmask(SIG_UNBLOCK, &pause, nullptr);
  ::sigaction(SIGTSTP, &handled, nullptr);
}

}  // namespace stackmend
