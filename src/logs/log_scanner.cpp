#include "logs/log_scanner.h"

#include <thread>
#include <utility>

#include "logs/code_page.h"
#include "logs/matcher.h"

namespace stackmend {
namespace {

constexpr size_t k_block_size = 1 << 20;
// How much text before and after a word its rule may need.
constexpr size_t k_lead = 8 * 1024;
constexpr size_t k_trail = 3 * 1024;
// Cleaning this much at a time keeps the memory small even where every line is two bytes long.
constexpr size_t k_most_lines = 4000;
constexpr size_t k_lines_repeated = 200;
constexpr size_t k_edge_lines = 2000;
// Of each outcome the first and the last sightings are kept, so many in all.
constexpr size_t k_sightings_kept = 24;
constexpr unsigned k_most_threads = 4;

// The start of a line shortly after `at`, or else of a character.
size_t boundary(std::string_view text, size_t at) {
  if (at == 0 || at >= text.size()) return std::min(at, text.size());
  const size_t feed = text.substr(at, k_trail / 2).find('\n');
  if (feed != std::string_view::npos) return at + feed + 1;
  for (int step = 0; step < 3 && at < text.size() && (text[at] & 0xC0) == 0x80; ++step) ++at;
  return at;
}

// The offset after so many lines.
size_t after_lines(std::string_view text, size_t count) {
  size_t at = 0;
  for (; count > 0 && at < text.size(); --count) at = std::min(text.find('\n', at), text.size() - 1) + 1;
  return at;
}

struct Block {
  std::string text;
  size_t first_line;
  // The lines that it answers for. The others are there as their surroundings.
  size_t own_first;
  size_t own_last;
};

void scan_text(std::string_view text, size_t first_line, size_t own_first, size_t own_last,
               std::vector<Sighting>& sightings) {
  for (;; first_line += k_most_lines) {
    const size_t end = after_lines(text, k_most_lines + 2 * k_lines_repeated);
    const bool is_last = end == text.size();
    const size_t last = is_last ? own_last : std::min(own_last, first_line + k_most_lines + k_lines_repeated);
    for (Sighting& each : match_rules(clean_lines(text.substr(0, end), first_line))) {
      if (each.line >= own_first && each.line <= last) sightings.push_back(std::move(each));
    }
    if (is_last) return;
    own_first = std::max(own_first, last + 1);
    text.remove_prefix(after_lines(text, k_most_lines));
  }
}

std::string plain_text(std::string bytes) { return without_escapes(from_code_page(std::move(bytes))); }

std::vector<Sighting> scan_whole(const Block& block) {
  std::vector<Sighting> sightings;
  scan_text(block.text, block.first_line, block.own_first, block.own_last, sightings);
  return sightings;
}

std::vector<Sighting> scan_around_words(Block block) {
  const std::string plain = plain_text(std::move(block.text));
  const std::string_view text = plain;
  const std::vector<WordHit> hits = promising_places(text);
  std::vector<Sighting> sightings;
  size_t counted = 0;
  size_t line = block.first_line;
  for (size_t i = 0; i < hits.size(); ++i) {
    const size_t first_hit = hits[i].offset;
    while (i + 1 < hits.size() && hits[i + 1].offset < hits[i].offset + k_lead + k_trail) ++i;
    const size_t begin = std::max(counted, boundary(text, first_hit - std::min(first_hit, k_lead)));
    const std::string_view part = text.substr(begin, boundary(text, hits[i].offset + k_trail) - begin);
    line += count_line_ends(text.substr(counted, begin - counted));
    counted = begin;
    // Repeats that the sieve passed over lie at the edges without their surroundings.
    const size_t first = line + count_line_ends(text.substr(begin, first_hit - begin));
    const size_t last = line + count_line_ends(text.substr(begin, hits[i].offset - begin));
    scan_text(part, line, std::max(block.own_first, first - std::min<size_t>(first, 8)),
              std::min(block.own_last, last + 1), sightings);
  }
  return sightings;
}

void add_lines(std::vector<LogLine>& lines, std::string_view text, size_t first_line) {
  size_t known = 0;
  for (const LogLine& line : lines) known = std::max(known, line.number);
  for (LogLine& line : clean_lines(text, first_line)) {
    if (line.number >= known) lines.push_back(std::move(line));
  }
}

}  // namespace

void LogScanner::feed(std::string_view text) {
  m_facts.size += text.size();
  while (m_block.size() + text.size() > k_block_size) {
    const size_t room = k_block_size - m_block.size();
    m_block += text.substr(0, room);
    text.remove_prefix(room);
    cut_block();
  }
  m_block += text;
}

void LogScanner::cut_block() {
  const std::string_view text = m_block;
  const size_t end = boundary(text, text.size() - k_trail);
  const size_t own_end = boundary(text, end - 2 * k_trail);
  const size_t next_start = boundary(text, own_end - 2 * k_lead);
  const size_t next_line = m_first_line + count_line_ends(text.substr(0, next_start));
  Block block{.first_line = m_first_line,
              .own_first = m_first_line + count_line_ends(text.substr(0, m_own_start)),
              .own_last = next_line + count_line_ends(text.substr(next_start, own_end - next_start))};
  std::string next;
  next.reserve(k_block_size);
  next = text.substr(next_start);
  block.text = std::exchange(m_block, std::move(next));
  block.text.resize(end);
  m_own_start = own_end - next_start;
  m_first_line = next_line;

  const bool is_first = std::exchange(m_is_first, false);
  if (is_first) {
    block.text = plain_text(std::move(block.text));
    add_lines(m_facts.edges, std::string_view(block.text).substr(0, after_lines(block.text, k_edge_lines)),
              1);
  }
  // Where no thread can be had, std::async runs a second copy of this when it is collected. So it must not be
  // moved.
  const auto scan = [is_first, held = std::make_shared<Block>(std::move(block))] {
    return is_first ? scan_whole(Block(std::move(*held))) : scan_around_words(std::move(*held));
  };
  m_running.push_back(std::async(scan));
  if (m_running.size() > std::min(std::thread::hardware_concurrency(), k_most_threads)) {
    collect(m_running.front().get());
    m_running.pop_front();
  }
}

void LogScanner::collect(std::vector<Sighting> sightings) {
  std::stable_sort(sightings.begin(), sightings.end(),
                   [](const auto& a, const auto& b) { return a.line < b.line; });
  for (Sighting& sighting : sightings) {
    std::vector<Sighting>& kept = m_by_outcome[sighting.outcome];
    const auto is_same = [&](const Sighting& each) {
      return each.line == sighting.line && each.matched == sighting.matched;
    };
    if (std::any_of(kept.begin(), kept.end(), is_same)) continue;
    if (kept.size() == k_sightings_kept) kept.erase(kept.begin() + k_sightings_kept / 2);
    kept.push_back(std::move(sighting));
  }
}

LogFacts LogScanner::finish() {
  const size_t own_first = m_first_line + count_line_ends(std::string_view(m_block).substr(0, m_own_start));
  const Block block{plain_text(std::move(m_block)), m_first_line, own_first, SIZE_MAX};
  std::vector<Sighting> last = scan_whole(block);
  for (auto& running : m_running) collect(running.get());
  collect(std::move(last));

  const std::string_view text = block.text;
  const size_t count = count_line_ends(text);
  m_facts.line_count = m_first_line + count - (text.empty() || text.ends_with('\n') ? 1 : 0);
  const size_t skipped = count - std::min(count, k_edge_lines);
  if (m_is_first)
    add_lines(m_facts.edges, text.substr(0, after_lines(text, std::min(skipped, k_edge_lines))), 1);
  add_lines(m_facts.edges, text.substr(after_lines(text, skipped)), m_first_line + skipped);

  for (auto& [outcome, kept] : m_by_outcome)
    std::move(kept.begin(), kept.end(), std::back_inserter(m_facts.sightings));
  std::sort(m_facts.sightings.begin(), m_facts.sightings.end(), [](const Sighting& a, const Sighting& b) {
    return std::tie(a.line, a.precedence, a.matched) < std::tie(b.line, b.precedence, b.matched);
  });
  return std::move(m_facts);
}

LogFacts scan_log(std::string_view text) {
  LogScanner scanner;
  scanner.feed(text);
  return scanner.finish();
}

}  // namespace stackmend
