#include <atomic>

#include "host/native_windows.h"
#include "host/stop_request.h"

namespace stackmend {
namespace {

std::atomic<bool> g_stop_was_requested = false;

// Runs in a thread of its own. FALSE leaves the event to the default, which ends the process.
BOOL WINAPI note_stop_request(DWORD event) {
  if (g_stop_was_requested.exchange(true)) return FALSE;
  // Once this returns from a closed window, Windows ends the process. It waits about five seconds.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) ::Sleep(INFINITE);
  return TRUE;
}

}  // namespace

StopRequests::StopRequests() { ::SetConsoleCtrlHandler(note_stop_request, TRUE); }

StopRequests::~StopRequests() { ::SetConsoleCtrlHandler(note_stop_request, FALSE); }

bool StopRequests::has_come() { return g_stop_was_requested; }

int StopRequests::signal_number() { return has_come() ? static_cast<int>(CONTROL_C_EXIT) : 0; }

std::optional<std::string> read_typed_line() {
  std::string line;
  for (std::string piece; !(piece = read_typed(1)).empty();) {
    line += piece;
    if (line.ends_with('\n')) return line.substr(0, line.find_last_not_of("\r\n") + 1);
  }
  return std::nullopt;
}

}  // namespace stackmend
