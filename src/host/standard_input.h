#pragma once

#include <cstdint>

namespace stackmend {

// Where standard input stood when this was made, for a command that is run more than once.
class InputMark {
 public:
  InputMark();

  bool is_terminal() const { return m_is_terminal; }
  // Not so with a pipe: what was read from it is gone.
  bool can_repeat() const { return m_is_terminal || m_position >= 0; }
  void go_back() const;

 private:
  bool m_is_terminal;
  int64_t m_position;
};

}  // namespace stackmend
