#include "host/native_windows.h"
#include "host/standard_input.h"

namespace stackmend {

InputMark::InputMark() : m_is_terminal(is_console(::GetStdHandle(STD_INPUT_HANDLE))), m_position(-1) {
  const HANDLE input = ::GetStdHandle(STD_INPUT_HANDLE);
  LARGE_INTEGER position{};
  if (::GetFileType(input) == FILE_TYPE_DISK && ::SetFilePointerEx(input, {}, &position, FILE_CURRENT) != 0)
    m_position = position.QuadPart;
}

void InputMark::go_back() const {
  if (m_position >= 0)
    ::SetFilePointerEx(::GetStdHandle(STD_INPUT_HANDLE), {.QuadPart = m_position}, nullptr, FILE_BEGIN);
}

}  // namespace stackmend
