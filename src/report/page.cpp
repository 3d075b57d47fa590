#include "report/page.h"

#include <array>

#include "base/encoding.h"
#include "base/url_mask.h"

namespace stackmend {

size_t display_width(std::string_view text) {
  const std::string shown = printable(text);
  size_t width = 0;
  for (const char c : shown) {
    const auto byte = static_cast<unsigned char>(c);
    // Lead bytes E3 to ED start the East Asian scripts, whose characters take two columns.
    if ((byte & 0xC0) != 0x80) width += byte >= 0xE3 && byte <= 0xED ? 2 : 1;
  }
  return width;
}

Page& Page::write(std::string_view text, Ink ink) {
  static constexpr std::array k_codes = {"", "1", "2", "1;31", "1;33", "1;34", "1;32"};
  const bool inked = m_colour && ink != Ink::plain && !text.empty();
  if (inked) m_text.append("\x1b[").append(k_codes.at(static_cast<size_t>(ink))).append("m");
  const std::string safe = without_logins(text);
  m_text += printable(safe);
  if (inked) m_text += "\x1b[0m";
  m_column += display_width(safe);
  return *this;
}

Page& Page::wrap(std::string_view text, Ink ink) { return wrap_at(m_column, text, ink); }

Page& Page::wrap_at(size_t indent, std::string_view text, Ink ink) {
  std::string line;
  const std::string safe = mask_urls(text);
  for (const std::string_view word : split(safe, ' ')) {
    if (m_columns > 0 && !line.empty() &&
        m_column + display_width(line) + 1 + display_width(word) > m_columns) {
      write(line, ink).end_line().write(std::string(indent, ' '));
      line.clear();
    }
    line.append(line.empty() ? "" : " ").append(word);
  }
  return write(line, ink).end_line();
}

Page& Page::end_line() {
  m_text += '\n';
  m_column = 0;
  return *this;
}

}  // namespace stackmend
