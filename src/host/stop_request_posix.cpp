#include <unistd.h>

#include <array>
#include <csignal>

#include "host/stop_request.h"

namespace stackmend {
namespace {

constexpr std::array k_stop_requests = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

volatile std::sig_atomic_t g_stop_was_requested = 0;
std::array<struct sigaction, k_stop_requests.size()> g_actions_before_requests;

}  // namespace

StopRequests::StopRequests() {
  for (size_t i = 0; i < k_stop_requests.size(); ++i) {
    struct sigaction action {};
    action.sa_handler = [](int number) { g_stop_was_requested = number; };
    // Every line that is written to a closed pipe raises its signal again.
    action.sa_flags = SA_RESTART | (k_stop_requests[i] == SIGPIPE ? 0 : static_cast<int>(SA_RESETHAND));
    ::sigaction(k_stop_requests[i], nullptr, &g_actions_before_requests[i]);
    if (g_actions_before_requests[i].sa_handler != SIG_IGN) ::sigaction(k_stop_requests[i], &action, nullptr);
  }
}

StopRequests::~StopRequests() {
  for (size_t i = 0; i < k_stop_requests.size(); ++i)
    ::sigaction(k_stop_requests[i], &g_actions_before_requests[i], nullptr);
}

bool StopRequests::has_come() { return g_stop_was_requested != 0; }

int StopRequests::signal_number() { return g_stop_was_requested; }

std::optional<std::string> read_typed_line() {
  std::string line;
  for (char c = 0; ::read(STDIN_FILENO, &c, 1) == 1; line += c) {
    if (c == '\n') return line;
  }
  return std::nullopt;
}

}  // namespace stackmend
