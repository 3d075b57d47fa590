#include "host/spawn_windows.h"

#include <cerrno>
#include <mutex>
#include <system_error>

#include "base/drive_path.h"
#include "base/format.h"
#include "base/windows_command.h"
#include "host/this_process.h"

namespace stackmend {
namespace {

constexpr DWORD k_pipe_size = 1 << 20;

std::string native_word(const std::string& word) {
  if (word == "/dev/null") return "nul";
  return drive_part(word).empty() ? with_plain_drives(word) : to_native_path(word);
}

// What the user gave arrives as it was given.
Strings native_arguments(const Strings& arguments) {
  const Strings given = process_arguments({});
  Strings words;
  for (const std::string& word : arguments) words.push_back(includes(given, word) ? word : native_word(word));
  return words;
}

std::wstring variable_block(std::map<std::string, std::string> variables) {
  const std::map<std::string, std::string> own = process_variables();
  // Winsock, and so Python, cannot start without it.
  if (own.contains("SYSTEMROOT")) variables.try_emplace("SYSTEMROOT", own.at("SYSTEMROOT"));
  std::map<std::string, std::string> entries;
  for (const auto& [name, value] : variables) {
    const std::string key = upper(name);
    const auto native = native_variables().find(key);
    if (!own.contains(key) || own.at(key) != value) {
      entries[key] = name + "=" + native_word(value);
    } else if (native != native_variables().end()) {
      entries[key] = native->second.first + "=" + native->second.second;
    }
  }
  std::wstring block;
  for (const auto& [key, entry] : entries) block.append(widen(entry)).push_back(L'\0');
  return block + L'\0';
}

int errno_of(DWORD error) {
  if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND || error == ERROR_DIRECTORY)
    return ENOENT;
  if (error == ERROR_BAD_EXE_FORMAT || error == ERROR_EXE_MACHINE_TYPE_MISMATCH) return ENOEXEC;
  return error == ERROR_FILENAME_EXCED_RANGE ? E2BIG : EACCES;
}

void set_job_limits(HANDLE job, DWORD flags) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
  ::SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

Handle inheritable(HANDLE handle) {
  HANDLE copy = nullptr;
  if (handle != nullptr && handle != INVALID_HANDLE_VALUE)
    ::DuplicateHandle(::GetCurrentProcess(), handle, ::GetCurrentProcess(), &copy, 0, TRUE,
                      DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

}  // namespace

Channel open_pipe() {
  HANDLE reader = nullptr;
  HANDLE writer = nullptr;
  if (::CreatePipe(&reader, &writer, nullptr, k_pipe_size) == 0)
    throw std::system_error(static_cast<int>(::GetLastError()), std::system_category(), "pipe");
  return {Handle(reader), Handle(writer)};
}

std::string read_waiting(Handle& reader) {
  DWORD size = 0;
  if (reader && ::PeekNamedPipe(reader.get(), nullptr, 0, nullptr, &size, nullptr) == 0) reader.close();
  std::string bytes(reader ? size : 0, '\0');
  if (!bytes.empty()) bytes.resize(read_handle(reader.get(), bytes.data(), size).value_or(0));
  return bytes;
}

Spawned spawn(const SpawnRequest& request) {
  if (request.arguments.empty()) return {.error = EINVAL};
  const auto path = request.variables.find("PATH");
  const std::optional<std::string> found =
      find_program(request.arguments.front(), path == request.variables.end() ? "" : path->second);
  if (!found) return {.error = ENOENT};
  Strings words = native_arguments(request.arguments);
  std::string program = words.front() = to_native_path(*found);
  std::optional<std::string> line = windows_command_line(words);
  if (lower(program).ends_with(".bat") || lower(program).ends_with(".cmd")) {
    program = own_variable(L"SystemRoot") + R"(\System32\cmd.exe)";
    line = batch_command_line(words);
  }
  if (!line) return {.error = EINVAL};
  std::wstring wide_line = widen(*line);
  std::wstring variables = variable_block(request.variables);
  const std::wstring directory = widen(to_native_path(request.working_directory));

  // A child inherits every inheritable handle, also those that are meant for another thread's child.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const std::array streams = {inheritable(request.streams[0]), inheritable(request.streams[1]),
                              inheritable(request.streams[2])};
  STARTUPINFOW start{.cb = sizeof(STARTUPINFOW),
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = streams[0].get(),
                     .hStdOutput = streams[1].get(),
                     .hStdError = streams[2].get()};
  PROCESS_INFORMATION started{};
  if (::CreateProcessW(
          widen(program).c_str(), wide_line.data(), nullptr, nullptr, TRUE,
          CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED | (request.own_group ? CREATE_NEW_PROCESS_GROUP : 0),
          variables.data(), directory.empty() ? nullptr : directory.c_str(), &start, &started) == 0)
    return {.error = errno_of(::GetLastError())};
  const Handle thread(started.hThread);
  Spawned child{Handle(started.hProcess), Handle(::CreateJobObjectW(nullptr, nullptr))};
  set_job_limits(child.job.get(), JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
  ::AssignProcessToJobObject(child.job.get(), child.process.get());
  ::ResumeThread(thread.get());
  return child;
}

bool has_ended(const Spawned& child, DWORD patience_ms) {
  return ::WaitForSingleObject(child.process.get(), patience_ms) != WAIT_TIMEOUT;
}

ChildEnd wait_for(const Spawned& child) {
  DWORD status = 0;
  ::WaitForSingleObject(child.process.get(), INFINITE);
  ::GetExitCodeProcess(child.process.get(), &status);
  const int number = static_cast<int>(status);
  return {signal_name(number).starts_with("SIG") ? ChildEnd::Kind::signalled : ChildEnd::Kind::exited,
          number};
}

void set_free(const Spawned& child) { set_job_limits(child.job.get(), 0); }

}  // namespace stackmend
