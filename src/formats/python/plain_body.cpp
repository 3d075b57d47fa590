#include "formats/python/plain_body.h"

#include <utility>

#include "base/byte_block.h"
#include "base/cpu_level.h"
#include "base/text.h"
#include "formats/python/markers.h"

namespace stackmend::python {
namespace {

constexpr size_t k_window = 64;

// One bit for each byte of a window.
struct Sights {
  uint64_t line_ends = 0;
  uint64_t brackets = 0;
  uint64_t others = 0;  // perhaps a line end before a shallow line, a triple quote, or `global`
};

// The brackets that may be a marker's. Without a table lookup in vectors, that is all of them.
[[gnu::always_inline]] inline uint32_t suspects_among(const ByteBlock& brackets, const char* /*at*/) {
  return bits_of(brackets);
}

#ifdef STACKMEND_WIDE_BLOCKS
// For each of an ending's three letters and each value of its low four bits, one bit for every three endings.
// Twice over, for the two halves of a block.
constexpr std::array<std::array<unsigned char, 32>, 3> k_ending_groups = [] {
  std::array<std::array<unsigned char, 32>, 3> tables{};
  for (size_t i = 0; i < k_marker_endings.size(); ++i) {
    for (size_t letter = 0; letter < 3; ++letter) {
      for (const int half : {0, 16})
        tables[letter][half + (k_marker_endings[i][letter] & 15)] |= 1U << (i / 3);
    }
  }
  return tables;
}();
static_assert(k_marker_endings.size() <= 24);

[[gnu::target("avx2")]] inline uint32_t suspects_among(const WideByteBlock& brackets, const char* at) {
  using Chars = char __attribute__((vector_size(32)));
  auto groups = reinterpret_cast<Chars>(brackets);
#pragma GCC unroll 3
  for (size_t letter = 0; letter < 3; ++letter) {
    Chars table, letters;
    std::memcpy(&table, k_ending_groups[letter].data(), sizeof table);
    std::memcpy(&letters, at - 3 + letter, sizeof letters);
    groups &= __builtin_ia32_pshufb256(table, letters);
  }
  return ~bits_of(WideByteBlock(groups == 0));
}
#endif

// Without the barrier clang joins the blocks as vectors of bits, byte by byte, and takes four times as long.
[[gnu::always_inline]] inline uint64_t placed_at(size_t offset, uint32_t bits) {
  asm("" : "+r"(bits));
  return uint64_t{bits} << offset;
}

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
    return c == 'g' && m_source.substr(at).starts_with("global") && is_space(m_source[at + 6]) &&
                   is_space(m_source[at - 1])
               ? Verdict::doubt
               : Verdict::goes_on;
  }

 private:
  Verdict triple_quote(size_t at) {
    if (m_open_quote != 0 && m_open_quote != m_source[at]) return Verdict::goes_on;
    m_resume = at + 3;
    if (m_open_quote != 0) {
      m_open_quote = 0;
      return m_source[at - 1] == '\\' ? Verdict::doubt : Verdict::goes_on;
    }
    m_open_quote = m_source[at];
    // It may stand in a comment or in a shorter string.
    while (at > 0 && m_source[--at] != '\n') {
      if (m_source[at] == '#' || m_source[at] == '"' || m_source[at] == '\'') return Verdict::doubt;
    }
    return Verdict::goes_on;
  }

  Verdict next_line(size_t line_end) const {
    size_t code = line_end + 1;
    while (code < m_source.size() && (m_source[code] == ' ' || m_source[code] == '\t')) ++code;
    const std::string_view line = m_source.substr(code);
    if (line.empty() || code - (line_end + 1) > m_indentation || line[0] == '\n' || line[0] == '\r' ||
        line[0] == '#')
      return Verdict::goes_on;
    const bool is_definition = line.starts_with("def ") || line.starts_with("class ") ||
                               line.starts_with("async def ") ||
                               (line.size() > 1 && line[0] == '@' && !is_space(line[1]));
    const std::string_view earlier = m_source.substr(0, line_end);
    return is_definition && !earlier.ends_with('\\') && !earlier.ends_with("\\\r") ? Verdict::ends
                                                                                   : Verdict::doubt;
  }

  std::string_view m_source;
  size_t m_indentation;
  size_t m_resume = 0;
  char m_open_quote = 0;
};

// Passes the windows that need no closer look. It calls nothing, so its constants stay in registers.
template <typename Block>
[[gnu::always_inline]] inline Sights pass_plain_windows(std::string_view source, size_t indentation,
                                                        BodyEnd& place) {
  constexpr size_t k_lookahead = 16;
  uint32_t line_ends = place.line_ends;
  for (size_t window = place.offset; window + k_window + indentation + k_lookahead < source.size();
       window += k_window) {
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
  return {};
}

// Constants let the compiler unroll the usual cases, a function and a method.
template <typename Block>
[[gnu::always_inline]] inline Sights next_sights_by(std::string_view source, size_t indentation,
                                                    BodyEnd& place) {
  if (indentation == 0) return pass_plain_windows<Block>(source, 0, place);
  if (indentation == 4) return pass_plain_windows<Block>(source, 4, place);
  return pass_plain_windows<Block>(source, indentation, place);
}

#ifdef STACKMEND_WIDE_BLOCKS
[[gnu::target("avx2,bmi,bmi2,popcnt")]] Sights next_wide_sights(std::string_view source, size_t indentation,
                                                                BodyEnd& place) {
  return next_sights_by<WideByteBlock>(source, indentation, place);
}
#endif

Sights next_sights(std::string_view source, size_t indentation, BodyEnd& place) {
#ifdef STACKMEND_WIDE_BLOCKS
  static const bool has_wide_blocks = host_cpu_level() >= 3;
  if (has_wide_blocks) return next_wide_sights(source, indentation, place);
#endif
  return next_sights_by<ByteBlock>(source, indentation, place);
}

}  // namespace

std::optional<BodyEnd> end_of_plain_body(std::string_view source, size_t start, size_t indentation) {
  BodyFollower follower(source, indentation);
  for (BodyEnd place{start};; place.offset += k_window) {
    Sights sights = next_sights(source, indentation, place);
    if ((sights.brackets | sights.others) == 0) return std::nullopt;
    for (; sights.brackets != 0; sights.brackets &= sights.brackets - 1) {
      if (is_marker(source, place.offset + std::countr_zero(sights.brackets))) return std::nullopt;
    }
    for (; sights.others != 0; sights.others &= sights.others - 1) {
      const int bit = std::countr_zero(sights.others);
      const BodyFollower::Verdict verdict = follower.meet(place.offset + bit);
      if (verdict == BodyFollower::Verdict::doubt) return std::nullopt;
      if (verdict == BodyFollower::Verdict::ends)
        return BodyEnd{place.offset + bit + 1,
                       place.line_ends + std::popcount(sights.line_ends << (63 - bit))};
    }
    place.line_ends += std::popcount(sights.line_ends);
  }
}

}  // namespace stackmend::python
