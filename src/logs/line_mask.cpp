#include "logs/line_mask.h"

#include <unordered_set>
#include <utility>

#include "base/url_mask.h"
#include "knowledge/embedded.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

const Strings& masking_list(const char* name) { return embedded_table("masking.toml").list(name); }

// The bytes of a character beyond ASCII count as letters, but for typographic and East Asian punctuation.
size_t letter_size_at(std::string_view text, size_t at) {
  if (at >= text.size() || text[at] == '\xE2') return 0;
  if (is_one_of(text.substr(at, 2), {"\xE3\x80", "\xEF\xBC"})) return 0;
  if (text[at] >= 0) return is_letter(text[at]) || is_digit(text[at]) ? 1 : 0;
  size_t size = 1;
  while (at + size < text.size() && (text[at + size] & 0xC0) == 0x80) ++size;
  return (text[at] & 0xC0) == 0x80 ? 0 : size;
}

// The runs of letters and digits.
std::vector<std::string_view> syllables_of(std::string_view text) {
  std::vector<std::string_view> syllables;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (const size_t size = letter_size_at(text, at)) at += size;
    if (at > start) syllables.push_back(text.substr(start, at - start));
  }
  return syllables;
}

// Every word that stackmend itself is published with.
bool is_in_vocabulary(std::string_view word) {
  static const std::unordered_set<std::string> vocabulary = [] {
    std::unordered_set<std::string> words;
    for (const EmbeddedFile& file : embedded_files()) {
      if (!file.name.ends_with(".toml") && file.name != "logs/words.txt") continue;
      for (const std::string_view each : syllables_of(file.contents)) words.insert(lower(each));
    }
    return words;
  }();
  return vocabulary.contains(lower(word));
}

bool is_short_number(std::string_view text, size_t most_digits) {
  return text.size() <= most_digits && std::ranges::all_of(text, is_digit);
}

bool is_safe_syllable(std::string_view syllable) {
  constexpr size_t k_longest_number = 5;
  constexpr size_t k_longest_status = 10;  // 0xC0000135
  if (is_short_number(syllable, k_longest_number) || is_in_vocabulary(syllable)) return true;
  if (syllable.starts_with("0x") && syllable.size() <= k_longest_status) return true;
  const std::string_view stem = syllable.substr(0, syllable.find_first_of("0123456789"));
  if (stem.size() == syllable.size())
    return contains(stem, "Error") || stem.ends_with("Exception") || stem.ends_with("Warning");
  return includes(masking_list("numbered_stems"), lower(stem)) &&
         is_short_number(syllable.substr(stem.size()), 4);
}

bool is_file_name(std::string_view word) {
  const std::string_view ending = contains(word, ".so.") ? "so" : word.substr(word.rfind('.') + 1);
  return ending.size() < word.size() && includes(masking_list("file_endings"), lower(ending));
}

bool names_a_secret(std::string_view word) {
  return std::ranges::any_of(syllables_of(word), [](std::string_view each) {
    return includes(masking_list("secret_words"), lower(each));
  });
}

// "name>=1.2" or "name 1.2", of which this is what follows the name.
bool starts_with_version(std::string_view text) {
  const size_t start = text.find_first_not_of(" (<>=!~");
  if (start == 0 || start == std::string_view::npos || !is_digit(text[start])) return false;
  const std::string_view relation = trim(text.substr(0, start));
  const std::string_view number = text.substr(start, text.find_first_not_of("0123456789.", start) - start);
  if (relation.empty() || relation == "(") return !after(number, ".").empty();
  return relation != "=";
}

bool starts_with_path(std::string_view text) {
  const bool has_drive = text.size() > 2 && text[1] == ':' && (text[2] == '\\' || text[2] == '/');
  return has_drive || text.starts_with('/') || text.starts_with("./") || text.starts_with("../") ||
         text.starts_with("~/");
}

class LineMask {
 public:
  LineMask(std::string_view text, const Strings& names) : m_text(text), m_names(names) {}

  std::string masked() {
    while (m_at < m_text.size()) {
      if (is_space(m_text[m_at])) {
        m_is_in_package = false;
        keep(1);
      } else if (!take_name() && !take_literal() && !take_value() && !take_word()) {
        take_punctuation();
      }
    }
    return std::move(m_kept);
  }

 private:
  std::string_view rest() const { return m_text.substr(m_at); }
  bool follows_word() const { return m_at > 0 && is_word_character(m_text[m_at - 1]); }

  void keep(size_t size) {
    m_kept += m_text.substr(m_at, size);
    m_at += size;
  }

  void drop(size_t size) {
    if (!m_kept.ends_with(k_masked)) m_kept += k_masked;
    m_at += size;
  }

  size_t word_size_at(size_t start) const {
    size_t end = start;
    while (end < m_text.size()) {
      const size_t size = contains("_.+-", m_text.substr(end, 1)) ? 1 : letter_size_at(m_text, end);
      if (size == 0) break;
      end += size;
    }
    while (end > start && m_text[end - 1] == '.') --end;
    return end - start;
  }

  bool take_name() {
    // As in -lcudart.
    const size_t lead = rest().starts_with("-l") ? 2 : 0;
    size_t longest = 0;
    for (const std::string& name : m_names) {
      for (const size_t start : {size_t{0}, lead}) {
        if (rest().substr(start).starts_with(name) && word_size_at(m_at + start + name.size()) == 0)
          longest = std::max(longest, start + name.size());
      }
    }
    if (longest == 0 || follows_word()) return false;
    m_expects_value = false;
    keep(longest);
    return true;
  }

  // A path, a URL or a file's name says where something is, and each of its words is judged by itself.
  bool is_place(std::string_view text) const {
    const size_t size = LineMask(text, m_names).word_size_at(0);
    return starts_with_path(text) || text.substr(size).starts_with("://") ||
           is_file_name(text.substr(text.find_last_of("/\\") + 1));
  }

  bool is_readable_literal(std::string_view text) const {
    constexpr size_t k_shortest_sentence = 5;
    if (text.empty() || includes(m_names, text) || is_place(text)) return true;
    if (m_expects_value) return false;
    const auto is_its_form = [&](const std::string& pattern) { return matches_glob(pattern, text); };
    if (text.size() == 1 || std::ranges::any_of(masking_list("plain_literals"), is_its_form)) return true;
    const size_t word = LineMask(text, m_names).word_size_at(0);
    const bool is_option = text.starts_with('-');
    return is_option || starts_with_version(text.substr(word)) ||
           split_words(text).size() >= k_shortest_sentence;
  }

  bool take_literal() {
    const char quote = m_text[m_at];
    // An apostrophe follows a word, and a string's prefix is one letter.
    const bool is_apostrophe = follows_word() && m_at > 1 && is_word_character(m_text[m_at - 2]);
    if (!contains("'\"`", {&quote, 1}) || is_apostrophe ||
        (follows_word() && lower(m_text.substr(m_at - 1, 1)) == "i"))
      return false;
    size_t end = m_at + 1;
    for (; end < m_text.size(); ++end) {
      const bool is_quote = m_text[end] == quote || (quote == '`' && m_text[end] == '\'');
      if (is_quote && m_text[end - 1] != '\\' && letter_size_at(m_text, end + 1) == 0) break;
    }
    keep(1);
    const std::string_view inside = m_text.substr(m_at, end - m_at);
    // Only one level deep, so that no line can exhaust the stack.
    if (!m_is_nested && is_readable_literal(inside)) {
      LineMask nested(inside, m_names);
      nested.m_is_nested = true;
      m_kept += nested.masked();
      m_at = end;
    } else if (includes(m_names, inside)) {
      keep(inside.size());
    } else {
      drop(inside.size());
    }
    if (m_at < m_text.size()) keep(1);
    m_expects_value = false;
    return true;
  }

  bool take_value() {
    constexpr size_t k_longest_count = 3;
    if (!std::exchange(m_expects_value, false) || rest().starts_with("--")) return false;
    std::string_view value = rest().substr(0, rest().find_first_of(" \t\n"));
    if (const size_t quote = value.find_first_of("'\""); quote <= 2 && quote > 0) {
      // A string after a prefix or a bracket.
      drop(quote);
      m_expects_value = true;
      return true;
    }
    value = value.substr(0, value.find_last_not_of(",;)]}") + 1);
    const bool is_option = value.starts_with('-') && m_at > 0 && is_space(m_text[m_at - 1]);
    if (is_option || is_place(value) || is_short_number(value, k_longest_count) || value == "&&")
      return false;
    drop(value.size());
    return true;
  }

  bool is_safe_word(std::string_view word, std::string_view following) const {
    constexpr long k_most_digits = 10;
    if (m_is_in_package || is_file_name(word) || starts_with_version(following)) return true;
    const bool is_library_name =
        contains(word, ".") && includes(masking_list("namespaces"), before(word, "."));
    const auto is_its_scope = [&](const std::string& name) { return m_kept.ends_with(name + "::"); };
    if (is_library_name || std::ranges::any_of(masking_list("namespaces"), is_its_scope)) return true;
    const std::vector<std::string_view> syllables = syllables_of(word);
    const bool is_label = word.starts_with('-') || following.starts_with('=') || following.starts_with(':');
    if (syllables.size() > 1 && !is_label && names_a_secret(word)) return false;
    return std::ranges::count_if(word, is_digit) <= k_most_digits &&
           std::ranges::all_of(syllables, is_safe_syllable);
  }

  bool take_word() {
    const std::string_view word = m_text.substr(m_at, word_size_at(m_at));
    if (word.empty()) return false;
    const std::string_view following = m_text.substr(m_at + word.size());
    const bool is_option =
        word.size() > 1 && word[0] == '-' && !syllables_of(word).empty() && !follows_word();
    // mysql's -pPASSWORD is no word of the vocabulary, and so goes whole.
    const bool is_safe = is_safe_word(word, is_option ? "" : following);
    is_safe ? keep(word.size()) : drop(word.size());
    m_is_in_package |= word.ends_with("-packages");
    if (is_safe && includes(masking_list("plain_options"), word)) {
      if (following.starts_with('=')) keep(1);
    } else if (following.starts_with(": ") && names_a_secret(word)) {
      keep(1);
      m_expects_value = true;
    } else {
      m_expects_value = following.starts_with(' ') && (is_option || is_one_of(word, {"Bearer", "Basic"}));
    }
    return true;
  }

  void take_punctuation() {
    if (rest().starts_with("://") && !rest().starts_with(":///")) {
      // mask_urls has left only what is safe.
      return keep(std::min(rest().find_first_of(" \t\n\"',;"), rest().size()));
    }
    const size_t relation = std::min(rest().find_first_not_of("<>=!~"), rest().size());
    m_expects_value = rest().substr(0, relation) == "=";
    m_is_in_package &= contains("/\\", rest().substr(0, 1));
    keep(std::max<size_t>(relation, 1));
  }

  std::string_view m_text;
  const Strings& m_names;
  size_t m_at = 0;
  std::string m_kept;
  bool m_expects_value = false;  // after an option or an equals sign
  bool m_is_in_package = false;  // in a path, below site-packages
  bool m_is_nested = false;      // the text is the inside of a literal
};

// "at::empty(int, bool) const" or "vtable for Model".
bool is_cxx_name(std::string_view text) {
  const bool is_function = text.ends_with(')') || text.ends_with(") const");
  if (is_function) return !contains(replace_all(text, " (*)", ""), " (");
  return contains(text, " for ") && !contains(after(text, " for "), " ");
}

bool is_name_field(const std::string& field, std::string_view value) {
  if (includes(masking_list("value_fields"), field)) return false;
  if (includes(masking_list("symbol_fields"), field) && is_cxx_name(value)) return true;
  // A pattern that runs to the end of its line may have caught more than the path.
  const std::string_view last_word = value.substr(value.rfind(' ') + 1);
  const bool ends_as_path = is_file_name(last_word) || contains(last_word, "\\") || contains(last_word, "/");
  if (starts_with_path(value) && ends_as_path && !contains(value, " -") && !contains(value, "=")) return true;
  const bool is_assignment =
      contains(value, "=") && !starts_with_version(value.substr(value.find_first_of("<>=!~")));
  // A loose pattern has caught what stood beside the message.
  const bool is_aside = value.find_first_of("\"([{") == 0;
  return !is_assignment && !is_aside && split_words(value).size() == 1;
}

}  // namespace

std::string mask_log_text(std::string_view text, Audience audience, const Strings& names) {
  const std::string without_tokens = mask_urls(text);
  return audience == Audience::user ? without_tokens : LineMask(without_tokens, names).masked();
}

MaskedFields mask_fields(const LogFields& fields, std::string_view line, Audience audience) {
  const std::string safe_line = mask_urls(line);
  MaskedFields masked;
  for (const auto& [field, value] : fields) {
    // A pattern may have cut its value out of a URL.
    const bool is_of_url = !contains(value, "://") && contains(line, value) && !contains(safe_line, value);
    const std::string& kept = masked.fields[field] =
        is_of_url ? mask_log_text(value, Audience::others) : mask_urls(value);
    if (!kept.empty() && is_name_field(field, kept)) masked.names.push_back(kept);
  }
  if (audience == Audience::user) return masked;
  for (auto& [field, value] : masked.fields) {
    if (!is_name_field(field, value)) value = mask_log_text(value, audience, masked.names);
  }
  return masked;
}

}  // namespace stackmend
