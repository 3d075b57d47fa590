#pragma once

#include <string>
#include <string_view>

#include "report/shell.h"

namespace stackmend {

enum class Ink { plain, strong, faint, red, yellow, blue, green };

// Text for a terminal. All of it passes through `printable`, so nothing that is written can steer one.
// No URL keeps its login, and in wrapped text, which is never a command, none keeps a path that may be a
// token.
class Page {
 public:
  // Without columns, lines are not wrapped.
  Page(bool colour, size_t columns, Shell shell = Shell::bash, Os os = Os::linux)
      : m_colour(colour), m_columns(columns), m_shell(shell), m_os(os) {}

  Page& write(std::string_view text, Ink ink = Ink::plain);
  // Breaks between words, and continues under the first one. Ends the line.
  Page& wrap(std::string_view text, Ink ink = Ink::plain);
  // As wrap, but continues at a fixed column.
  Page& wrap_at(size_t indent, std::string_view text, Ink ink = Ink::plain);
  Page& end_line();

  // The command for an action, in the reader's shell.
  std::string line_for(const Action& action) const { return action_line(action, m_shell, m_os); }

  Shell shell() const { return m_shell; }
  Os os() const { return m_os; }
  const std::string& text() const { return m_text; }

 private:
  bool m_colour;
  size_t m_columns;
  Shell m_shell;
  Os m_os;
  size_t m_column = 0;
  std::string m_text;
};

// Columns that the text takes once it is printable.
size_t display_width(std::string_view text);

}  // namespace stackmend
