#include <cstdlib>

#include "base/error.h"
#include "logs/code_page.h"
#include "logs/last_traceback.h"
#include "logs/log_decoder.h"
#include "logs/log_scanner.h"
#include "logs/ranking.h"
#include "logs/suspicious_lines.h"

using namespace stackmend;

namespace {

constexpr size_t k_most_unpacked = 1 << 16;

// Cleaning keeps the line numbers, and leaves no control byte but the tab.
void check_cleaner(const std::string& text) {
  const std::string plain = without_escapes(from_code_page(text));
  const auto line_feeds = std::count(text.begin(), text.end(), '\n');
  if (std::count(plain.begin(), plain.end(), '\n') != line_feeds) std::abort();
  size_t previous = 1;
  for (const LogLine& line : clean_lines(plain)) {
    if (line.number < previous || line.number > static_cast<size_t>(line_feeds) + 1) std::abort();
    previous = line.number;
    for (const char c : line.shown) {
      if (c != '\t' && static_cast<unsigned char>(c) < ' ') std::abort();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::string text;
  LogDecoder decoder("the input",
                     [&](std::string_view piece) { return text.append(piece).size() < k_most_unpacked; });
  try {
    if (decoder.feed(bytes.substr(0, size / 3))) decoder.feed(bytes.substr(size / 3));
    decoder.finish();
  } catch (const InputError&) {
    text = bytes;  // `run` reads whatever a command prints
  }
  check_cleaner(text);
  const LogFacts facts = scan_log(text);
  rank_sightings(facts.sightings, /*has_failed=*/true);
  last_tracebacks(facts.edges);
  suspicious_lines(facts, Audience::others);
  mask_log_text(text, Audience::others, {"torch", "a b"});
  return 0;
}
