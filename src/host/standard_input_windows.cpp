#include "host/native_windows.h"
#include "host/standard_input.h"

namespace stackmend {
namespace {

// What waits in a pipe, without taking it. Nothing once it is empty and its writer has gone.
std::optional<std::string> look_into_pipe(HANDLE pipe) {
  std::string bytes(4096, '\0');
  DWORD count = 0;
  if (::PeekNamedPipe(pipe, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr, nullptr) == 0)
    return std::nullopt;
  return bytes.substr(0, count);
}

}  // namespace

class RepeatedInput::Source {
 public:
  HANDLE handle = ::GetStdHandle(STD_INPUT_HANDLE);
  DWORD type = ::GetFileType(handle);
  LARGE_INTEGER position{};
  std::optional<std::string> waiting;
};

RepeatedInput::RepeatedInput() : m_source(std::make_unique<Source>()) {
  if (m_source->type == FILE_TYPE_DISK)
    ::SetFilePointerEx(m_source->handle, {}, &m_source->position, FILE_CURRENT);
  if (m_source->type == FILE_TYPE_PIPE) m_source->waiting = look_into_pipe(m_source->handle);
}

RepeatedInput::~RepeatedInput() = default;

// A pipe is not recorded here, so it must have been empty for good, or still hold what it held.
bool RepeatedInput::can_repeat() const {
  const std::optional<std::string>& at_first = m_source->waiting;
  return !at_first ||
         (!at_first->empty() && look_into_pipe(m_source->handle).value_or("").starts_with(*at_first));
}

std::shared_ptr<void> RepeatedInput::start_over() {
  if (m_source->type == FILE_TYPE_DISK)
    ::SetFilePointerEx(m_source->handle, m_source->position, nullptr, FILE_BEGIN);
  return nullptr;
}

}  // namespace stackmend
