#include "logs/code_page.h"

#include <array>
#include <cstring>
#include <unordered_set>

#include "base/encoding.h"
#include "knowledge/embedded.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

constexpr size_t k_sample_size = 4096;
constexpr unsigned char k_first_trail = 0x40;
constexpr std::string_view k_no_character = "\uFFFD";

std::string_view take_character(std::string_view& text) {
  const std::string_view character = text.substr(0, std::max<size_t>(1, utf8_character_length(text)));
  text.remove_prefix(character.size());
  return character;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    uint64_t word = ~uint64_t{0};
    if (text.size() >= sizeof word) std::memcpy(&word, text.data(), sizeof word);
    const size_t length = (word & 0x8080808080808080) == 0 ? sizeof word : utf8_character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

// A file of data/code_pages has a line for each byte from 0x80: its one character, or for a lead byte the
// characters that it forms with each trail byte from 0x40.
class CodePage {
 public:
  explicit CodePage(const Table& row) : m_is_latin(row.flag("latin")) {
    m_rows = split(embedded_file("code_pages/" + row.text("name") + ".txt"), '\n');
    for (std::string_view rest = row.text("common"); !rest.empty();) m_common.insert(take_character(rest));
  }

  std::string decode(std::string_view bytes) const {
    std::string text;
    while (!bytes.empty()) text += take(bytes);
    return text;
  }

  // Accented letters stand beside ASCII ones, and the letters of other scripts hardly ever do.
  long fitness(std::string_view bytes) const {
    long score = 0;
    for (bool after_letter = false; !bytes.empty();) {
      const size_t left = bytes.size();
      const std::string_view character = take(bytes);
      const auto size = static_cast<long>(left - bytes.size());
      const bool in_word = after_letter || (!bytes.empty() && is_letter(bytes[0]));
      after_letter = is_letter(character[0]);
      if (character.size() == 1) continue;
      const bool fits = m_common.contains(character) && (size == 2 || in_word == m_is_latin);
      score += character == k_no_character ? -8 : fits ? 2 * size * size : -size;
    }
    return score;
  }

 private:
  std::string_view take(std::string_view& bytes) const {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    std::string_view row = lead < 0x80 ? bytes.substr(0, 1) : m_rows.at(lead - 0x80);
    bytes.remove_prefix(1);
    if (row.size() <= k_no_character.size()) return row;
    if (bytes.empty() || static_cast<unsigned char>(bytes[0]) < k_first_trail) return k_no_character;
    for (int skip = static_cast<unsigned char>(bytes[0]) - k_first_trail; skip > 0; --skip) {
      const auto first = static_cast<unsigned char>(row[0]);
      row.remove_prefix(first < 0x80 ? 1 : first < 0xE0 ? 2 : 3);
    }
    bytes.remove_prefix(1);
    return take_character(row);
  }

  bool m_is_latin;
  std::vector<std::string_view> m_rows;
  std::unordered_set<std::string_view> m_common;
};

const CodePage& likeliest_page(std::string_view sample) {
  static const std::vector<Table>& rows = embedded_table("logs/code_pages.toml").rows("page");
  static const std::vector<CodePage> pages(rows.begin(), rows.end());
  std::vector<long> scores;
  for (const CodePage& page : pages) scores.push_back(page.fitness(sample));
  return pages[static_cast<size_t>(std::max_element(scores.begin(), scores.end()) - scores.begin())];
}

}  // namespace

std::string from_code_page(std::string text) {
  if (is_utf8(text)) return text;
  const std::vector<std::string_view> lines = split(text, '\n');
  std::string sample;
  for (const std::string_view line : lines) {
    if (sample.size() < k_sample_size && !is_utf8(line)) sample.append(line.substr(0, k_sample_size)) += '\n';
  }
  const CodePage& page = likeliest_page(sample);
  std::string result;
  for (const std::string_view line : lines) {
    result.append(is_utf8(line) ? line : page.decode(line)) += '\n';
  }
  result.pop_back();
  return result;
}

}  // namespace stackmend
