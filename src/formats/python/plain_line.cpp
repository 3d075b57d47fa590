#include "formats/python/plain_line.h"

#include "formats/python/source_window.h"

namespace stackmend::python {
namespace {

struct LineSights {
  uint64_t line_ends = 0;
  uint64_t openers = 0;
  uint64_t closers = 0;
  uint64_t double_quotes = 0;
  uint64_t single_quotes = 0;
  uint64_t obstacles = 0;
  uint64_t suspects = 0;
};

template <typename Block>
[[gnu::always_inline]] inline LineSights look_at_line(const char* window) {
  LineSights sights;
#pragma GCC unroll 4
  for (size_t offset = 0; offset < k_window; offset += sizeof(Block)) {
    Block bytes;
    std::memcpy(&bytes, window + offset, sizeof bytes);
    const Block folded = bytes | 0x20;  // makes braces of square brackets
    const Block openers = (bytes == '(') | (folded == '{');
    sights.line_ends |= placed_at(offset, bits_of(Block(bytes == '\n')));
    sights.openers |= placed_at(offset, bits_of(openers));
    sights.closers |= placed_at(offset, bits_of(Block((bytes == ')') | (folded == '}'))));
    sights.double_quotes |= placed_at(offset, bits_of(Block(bytes == '"')));
    sights.single_quotes |= placed_at(offset, bits_of(Block(bytes == '\'')));
    sights.obstacles |= placed_at(offset, bits_of(Block((bytes == '#') | (bytes == '\\'))));
    sights.suspects |= placed_at(offset, suspects_among(openers, window + offset));
  }
  return sights;
}

#ifdef STACKMEND_WIDE_BLOCKS
template <std::same_as<WholeWindow> Block>
[[gnu::target(STACKMEND_AVX512)]] inline LineSights look_at_line(const char* window) {
  const WholeWindow bytes = load_window(window);
  const WholeWindow folded = bytes | 0x20;
  const uint64_t openers = places_of<'('>(bytes) | places_of<'{'>(folded);
  return {.line_ends = places_of<'\n'>(bytes),
          .openers = openers,
          .closers = places_of<')'>(bytes) | places_of<'}'>(folded),
          .double_quotes = places_of<'"'>(bytes),
          .single_quotes = places_of<'\''>(bytes),
          .obstacles = places_of<'#', '\\'>(bytes),
          .suspects = suspects_among(openers, window)};
}
#endif

// The bits from each odd quote up to the next one.
[[gnu::always_inline]] inline uint64_t between(uint64_t quotes) {
#pragma GCC unroll 6
  for (size_t shift = 1; shift < k_window; shift *= 2) quotes ^= quotes << shift;
  return quotes;
}

template <typename Block>
[[gnu::always_inline]] inline std::optional<SourcePlace> end_of_line_by(std::string_view source,
                                                                        size_t start) {
  int depth = 0;
  uint32_t line_ends = 0;
  uint64_t carried_string = 0;
  bool has_double_quotes = false;
  bool has_single_quotes = false;
  for (size_t window = start; window + k_window <= source.size(); window += k_window) {
    const LineSights sights = look_at_line<Block>(source.data() + window);
    const uint64_t quotes = sights.double_quotes | sights.single_quotes;
    const uint64_t strings = between(quotes) ^ carried_string;
    const auto depth_after = [&](uint64_t part) __attribute__((always_inline)) {
      return depth + std::popcount(sights.openers & ~strings & part) -
             std::popcount(sights.closers & ~strings & part);
    };
    uint64_t ends = sights.line_ends;
    while (ends != 0 && depth_after(ends ^ (ends - 1)) > 0) ends &= ends - 1;
    const uint64_t line = ends ^ (ends - 1);
    has_double_quotes |= (sights.double_quotes & line) != 0;
    has_single_quotes |= (sights.single_quotes & line) != 0;
    depth = depth_after(line);
    if (((sights.obstacles | (sights.line_ends & strings)) & line) != 0 ||
        (has_double_quotes & has_single_quotes) || depth < 0)
      return std::nullopt;
    for (uint64_t suspects = sights.suspects & line; suspects != 0; suspects &= suspects - 1) {
      const size_t bracket = window + std::countr_zero(suspects);
      if (may_be_marker(source, bracket) && is_marker(source, bracket)) return std::nullopt;
    }
    line_ends += std::popcount(sights.line_ends & line);
    if (ends != 0) return SourcePlace{window + std::countr_zero(ends) + 1, line_ends};
    carried_string = 0 - (strings >> (k_window - 1));
  }
  return std::nullopt;
}

#ifdef STACKMEND_WIDE_BLOCKS
[[gnu::target("avx2,bmi,bmi2,popcnt")]] std::optional<SourcePlace> end_of_wide_line(std::string_view source,
                                                                                    size_t start) {
  return end_of_line_by<WideByteBlock>(source, start);
}

[[gnu::target(STACKMEND_AVX512 ",bmi,bmi2,popcnt")]] std::optional<SourcePlace> end_of_widest_line(
    std::string_view source, size_t start) {
  return end_of_line_by<WholeWindow>(source, start);
}
#endif

}  // namespace

std::optional<SourcePlace> end_of_plain_line(std::string_view source, size_t start) {
  if (start < k_lookbehind) return std::nullopt;
#ifdef STACKMEND_WIDE_BLOCKS
  if (skimming_level >= 4) return end_of_widest_line(source, start);
  if (skimming_level == 3) return end_of_wide_line(source, start);
#endif
  return end_of_line_by<ByteBlock>(source, start);
}

}  // namespace stackmend::python
