#include "formats/python/plain_body.h"

#include <utility>

#include "base/text.h"
#include "formats/python/source_window.h"

namespace stackmend::python {
namespace {

constexpr size_t k_lookahead = 16;

struct Sights {
  uint64_t line_ends = 0;
  uint64_t brackets = 0;
  uint64_t others = 0;  // perhaps a line end before a shallow line, a triple quote, or `global`
};

template <typename Block>
[[gnu::always_inline]] inline Sights look_at(const char* window, size_t indentation) {
  Sights sights;
#pragma GCC unroll 4
  for (size_t offset = 0; offset < k_window; offset += sizeof(Block)) {
    const char* at = window + offset;
    Block first, second, third, later;
    std::memcpy(&first, at, sizeof first);
    std::memcpy(&second, at + 1, sizeof first);
    std::memcpy(&third, at + 2, sizeof first);
    // The bytes of a deep line's start are all spaces, and so is their union.
    Block margin = second;
#pragma GCC unroll 4
    for (size_t column = 1; column <= indentation; ++column) {
      std::memcpy(&later, at + 1 + column, sizeof later);
      margin |= later;
    }
    const Block line_ends = first == '\n';
    const Block shallow = line_ends & ~((margin == ' ') | (second == '\n'));
    const Block triple = ((first | 5) == '\'') & (first == second) & (first == third);
    const Block global = (first == 'g') & (second == 'l') & (third == 'o');
    sights.line_ends |= placed_at(offset, bits_of(line_ends));
    sights.brackets |= placed_at(offset, suspects_among(Block((first == '(') | (first == '[')), at));
    sights.others |= placed_at(offset, bits_of(Block(shallow | triple | global)));
  }
  return sights;
}

#ifdef STACKMEND_WIDE_BLOCKS
// The same with AVX-512, whose comparisons give bits at once.
template <std::same_as<WholeWindow> Block>
[[gnu::target(STACKMEND_AVX512)]] inline Sights look_at(const char* window, size_t indentation) {
  const WholeWindow first = load_window(window);
  const WholeWindow second = load_window(window + 1);
  const WholeWindow third = load_window(window + 2);
  WholeWindow margin = second;
#pragma GCC unroll 4
  for (size_t column = 1; column <= indentation; ++column) margin |= load_window(window + 1 + column);
  const uint64_t line_ends = places_of<'\n'>(first);
  const uint64_t shallow = line_ends & ~(places_of<' '>(margin) | places_of<'\n'>(second));
  const uint64_t triple = places_of<0>(((first | 5) ^ '\'') | (first ^ second) | (first ^ third));
  const uint64_t global = places_of<0>((first ^ 'g') | (second ^ 'l') | (third ^ 'o'));
  return {line_ends, suspects_among(places_of<'(', '['>(first), window), shallow | triple | global};
}
#endif

size_t last_line_end(std::string_view source, size_t earliest, size_t before) {
  for (; before >= earliest + sizeof(ByteBlock); before -= sizeof(ByteBlock)) {
    const size_t at = before - sizeof(ByteBlock);
    if (const uint32_t bits = bits_of(load_block(source.data() + at) == '\n'))
      return at + std::bit_width(bits) - 1;
  }
  while (before > earliest) {
    if (source[--before] == '\n') return before;
  }
  return std::string_view::npos;
}

// No expression holds these words.
bool starts_statement(std::string_view line) {
  return line.starts_with("return ") || line.starts_with("raise ") || line.starts_with("else:") ||
         line.starts_with("elif ") || line.starts_with("assert ") || line.starts_with("with ") ||
         line.starts_with("except ");
}

// Follows the places that look_at found, in order.
class BodyFollower {
 public:
  enum class Verdict { goes_on, ends, doubt };

  BodyFollower(std::string_view source, size_t indentation) : m_source(source), m_indentation(indentation) {}

  Verdict meet(size_t at) {
    const char c = m_source[at];
    if (at < m_resume) return Verdict::goes_on;
    if (c == '"' || c == '\'') return triple_quote(at);
    if (m_open_quote != 0) return Verdict::goes_on;
    if (c == '\n') return next_line(at);
    return c == 'g' && m_source.substr(at).starts_with("global") && at + 6 < m_source.size() &&
                   is_space(m_source[at + 6]) && is_space(m_source[at - 1])
               ? Verdict::doubt
               : Verdict::goes_on;
  }

  // The quote of the long string that is open; 0 outside one.
  char open_quote() const { return m_open_quote; }

  // Whether the long string that is open at `from` still is at `to`.
  bool stays_in_string(size_t from, size_t to) const {
    return m_open_quote != 0 && !contains(m_source.substr(from, to - from), std::string(3, m_open_quote));
  }

  // The last statement before `place` that brackets cannot hold, or else the start of the body.
  SourcePlace last_sure_statement(size_t start, SourcePlace place) const {
    const size_t earliest = m_open_quote != 0 ? place.offset : std::max(start, m_resume);
    for (size_t at = place.offset; (at = last_line_end(m_source, earliest, at)) != std::string_view::npos;
         --place.line_ends) {
      const size_t code = std::min(m_source.find_first_not_of(' ', at + 1), place.offset);
      const std::string_view line = m_source.substr(code, place.offset - code);
      if (starts_statement(line) && !is_continued(at)) return {code, place.line_ends};
    }
    return {start};
  }

 private:
  bool is_continued(size_t line_end) const {
    const std::string_view earlier = m_source.substr(0, line_end);
    return earlier.ends_with('\\') || earlier.ends_with("\\\r");
  }

  Verdict triple_quote(size_t at) {
    if (m_open_quote != 0 && m_open_quote != m_source[at]) return Verdict::goes_on;
    m_resume = at + 3;
    if (m_open_quote != 0) {
      if (m_source[at - 1] == '\\') return Verdict::doubt;
      m_open_quote = 0;
      return Verdict::goes_on;
    }
    m_open_quote = m_source[at];
    const std::string_view earlier = m_source.substr(0, at);
    if (earlier.ends_with("\n        ") || earlier.ends_with("\n    ")) return Verdict::goes_on;
    // It may stand in a comment or in a shorter string.
    while (at > 0 && m_source[--at] != '\n') {
      if (m_source[at] == '#' || m_source[at] == '"' || m_source[at] == '\'') return Verdict::doubt;
    }
    return Verdict::goes_on;
  }

  Verdict next_line(size_t line_end) const {
    size_t code = line_end + 1;
    // Usually the next method or function.
    if (const std::string_view next = m_source.substr(code);
        m_indentation == 4 ? next.starts_with("    def ") : next.starts_with("def "))
      return is_continued(line_end) ? Verdict::doubt : Verdict::ends;
    while (code < m_source.size() && (m_source[code] == ' ' || m_source[code] == '\t')) ++code;
    const std::string_view line = m_source.substr(code);
    if (line.empty() || code - (line_end + 1) > m_indentation || line[0] == '\n' || line[0] == '\r' ||
        line[0] == '#')
      return Verdict::goes_on;
    const bool is_definition = line.starts_with("def ") || line.starts_with("class ") ||
                               line.starts_with("async def ") ||
                               (line.size() > 1 && line[0] == '@' && !is_space(line[1]));
    return is_definition && !is_continued(line_end) ? Verdict::ends : Verdict::doubt;
  }

  std::string_view m_source;
  size_t m_indentation;
  size_t m_resume = 0;
  char m_open_quote = 0;
};

// Passes the windows that need no closer look. It calls nothing, so its constants stay in registers.
template <typename Block>
[[gnu::always_inline]] inline Sights pass_plain_windows(std::string_view source, size_t indentation,
                                                        SourcePlace& place) {
  uint32_t line_ends = place.line_ends;
  size_t window = place.offset;
  for (; window + k_window + indentation + k_lookahead < source.size(); window += k_window) {
    Sights sights = look_at<Block>(source.data() + window, indentation);
    uint64_t brackets = std::exchange(sights.brackets, 0);
    for (; brackets != 0; brackets &= brackets - 1) {
      const int bit = std::countr_zero(brackets);
      sights.brackets |= uint64_t{may_be_marker(source, window + bit)} << bit;
    }
    if ((sights.brackets | sights.others) != 0) {
      place = {window, line_ends};
      return sights;
    }
    line_ends += std::popcount(sights.line_ends);
  }
  place = {window, line_ends};
  return {};
}

// A quarter of all bodies is documentation, in which only two quotes in a row need a closer look.
template <typename Block>
[[gnu::always_inline]] inline void pass_prose(std::string_view source, char quote, SourcePlace& place) {
  for (; place.offset + k_window < source.size(); place.offset += k_window) {
    uint64_t quotes = 0;
    uint64_t line_ends = 0;
#pragma GCC unroll 4
    for (size_t offset = 0; offset < k_window; offset += sizeof(Block)) {
      Block bytes;
      std::memcpy(&bytes, source.data() + place.offset + offset, sizeof bytes);
      quotes |= placed_at(offset, bits_of(Block(bytes == static_cast<signed char>(quote))));
      line_ends |= placed_at(offset, bits_of(Block(bytes == '\n')));
    }
    constexpr uint64_t k_last = uint64_t{1} << (k_window - 1);
    if ((quotes & (quotes >> 1 | k_last)) != 0) return;
    place.line_ends += std::popcount(line_ends);
  }
}

// Constants let the compiler unroll the usual cases, a function and a method.
template <typename Block>
[[gnu::always_inline]] inline Sights next_sights_by(std::string_view source, size_t indentation,
                                                    SourcePlace& place) {
  if (indentation == 0) return pass_plain_windows<Block>(source, 0, place);
  if (indentation == 4) return pass_plain_windows<Block>(source, 4, place);
  return pass_plain_windows<Block>(source, indentation, place);
}

// A window so near the end that it is looked at in a copy, with spaces after it.
[[gnu::noinline]] Sights last_sights(std::string_view source, size_t indentation, size_t window) {
  std::array<char, k_lookbehind + 2 * k_window + k_lookahead> copy;
  copy.fill(' ');
  source.copy(copy.data(), copy.size(), window - k_lookbehind);
  Sights sights = look_at<ByteBlock>(copy.data() + k_lookbehind, indentation);
  for (uint64_t brackets = sights.brackets; brackets != 0; brackets &= brackets - 1) {
    const int bit = std::countr_zero(brackets);
    sights.brackets ^= uint64_t{!may_be_marker(source, window + bit)} << bit;
  }
  return sights;
}

template <typename Block, typename ProseBlock = Block>
[[gnu::always_inline]] inline PlainStretch pass_body_by(std::string_view source, size_t start,
                                                        size_t indentation) {
  BodyFollower follower(source, indentation);
  SourcePlace place{start};
  for (; place.offset < source.size(); place.offset += k_window) {
    if (follower.open_quote() != 0) pass_prose<ProseBlock>(source, follower.open_quote(), place);
    Sights sights = next_sights_by<Block>(source, indentation, place);
    if ((sights.brackets | sights.others) == 0) sights = last_sights(source, indentation, place.offset);
    for (; sights.brackets != 0; sights.brackets &= sights.brackets - 1) {
      const size_t bracket = place.offset + std::countr_zero(sights.brackets);
      // Which windows of a string are passed as prose depends on the CPU, so none of them may count.
      if (is_marker(source, bracket) && !follower.stays_in_string(place.offset, bracket))
        return {follower.last_sure_statement(start, place), bracket};
    }
    for (; sights.others != 0; sights.others &= sights.others - 1) {
      const int bit = std::countr_zero(sights.others);
      const BodyFollower::Verdict verdict = follower.meet(place.offset + bit);
      if (verdict == BodyFollower::Verdict::goes_on) continue;
      const SourcePlace after{place.offset + bit + 1,
                              place.line_ends + std::popcount(sights.line_ends << (63 - bit))};
      if (verdict == BodyFollower::Verdict::ends) return {after};
      return {follower.last_sure_statement(start, after), after.offset};
    }
    place.line_ends += std::popcount(sights.line_ends);
  }
  // The exact reading of the last statement shows whether the file was cut short.
  return {follower.last_sure_statement(start, {source.size(), place.line_ends}), source.size()};
}

#ifdef STACKMEND_WIDE_BLOCKS
[[gnu::target("avx2,bmi,bmi2,popcnt")]] PlainStretch pass_wide_body(std::string_view source, size_t start,
                                                                    size_t indentation) {
  return pass_body_by<WideByteBlock>(source, start, indentation);
}

[[gnu::target(STACKMEND_AVX512 ",bmi,bmi2,popcnt")]] PlainStretch pass_widest_body(std::string_view source,
                                                                                   size_t start,
                                                                                   size_t indentation) {
  return pass_body_by<WholeWindow, WideByteBlock>(source, start, indentation);
}
#endif

}  // namespace

PlainStretch pass_plain_body(std::string_view source, size_t start, size_t indentation) {
  if (indentation > k_window || start < k_lookbehind) return {{start}, source.size()};
#ifdef STACKMEND_WIDE_BLOCKS
  if (skimming_level >= 4) return pass_widest_body(source, start, indentation);
  if (skimming_level == 3) return pass_wide_body(source, start, indentation);
#endif
  return pass_body_by<ByteBlock>(source, start, indentation);
}

}  // namespace stackmend::python
