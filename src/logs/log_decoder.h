#pragma once

#include <functional>
#include <optional>

#include "base/text.h"
#include "formats/inflate.h"

namespace stackmend {

// Turns a stream of saved bytes into a stream of text whose lines end in a line feed: it unpacks gzip,
// converts UTF-16 and drops a byte-order mark. Code pages are left for from_code_page.
class LogDecoder {
 public:
  // Returns whether more text is wanted.
  using Sink = std::function<bool(std::string_view)>;

  LogDecoder(std::string name, Sink sink);

  // Both throw InputError, with what the input is, if it is no text. Returns whether more is wanted.
  bool feed(std::string_view bytes);
  void finish();

  // The gzip stream was damaged or cut off, and only its start was read.
  bool is_damaged() const;

 private:
  enum class Encoding { undecided, bytes, utf16_little, utf16_big };

  bool take_unpacked(std::string_view bytes);
  bool decide();
  std::string convert_utf16();
  bool pass_on(std::string_view text);

  std::string m_name;
  Sink m_sink;
  std::optional<Inflater> m_inflater;
  std::string m_first_bytes;
  std::string m_pending;
  Encoding m_encoding = Encoding::undecided;
  bool m_lines_end_in_return = false;
};

}  // namespace stackmend
