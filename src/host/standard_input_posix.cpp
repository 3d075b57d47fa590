#include <unistd.h>

#include "host/standard_input.h"

namespace stackmend {

InputMark::InputMark()
    : m_is_terminal(::isatty(STDIN_FILENO) != 0), m_position(::lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

void InputMark::go_back() const {
  if (!m_is_terminal && m_position >= 0) ::lseek(STDIN_FILENO, m_position, SEEK_SET);
}

}  // namespace stackmend
