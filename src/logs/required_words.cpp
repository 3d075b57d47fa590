#include "logs/required_words.h"

#include <span>

#include "base/memo.h"
#include "logs/log_pattern.h"
#include "logs/word_sieve.h"

namespace stackmend {
namespace {

size_t shortest(std::span<const std::string> words) {
  size_t length = words.empty() ? 0 : words.front().size();
  for (const std::string& word : words) length = std::min(length, word.size());
  return length;
}

class ExpressionReader {
 public:
  explicit ExpressionReader(std::string_view expression) : m_rest(expression) {}

  Strings alternatives() {
    Strings words;
    bool complete = true;
    do {
      complete &= sequence(words);
    } while (take('|'));
    if (!complete) words.clear();
    return words;
  }

 private:
  enum class Repeat { once, optional, several };

  bool take(char c) {
    if (!m_rest.starts_with(c)) return false;
    m_rest.remove_prefix(1);
    return true;
  }

  char next() {
    const char c = m_rest.empty() ? '\0' : m_rest.front();
    take(c);
    return c;
  }

  Repeat repeat() {
    Repeat kind = Repeat::once;
    if (take('?') || take('*')) {
      kind = Repeat::optional;
    } else if (take('+')) {
      kind = Repeat::several;
    } else if (m_rest.size() > 1 && is_digit(m_rest[1]) && take('{')) {
      kind = m_rest.starts_with('0') ? Repeat::optional : Repeat::several;
      m_rest = after(m_rest, "}");
    }
    if (kind != Repeat::once) take('?');
    return kind;
  }

  Strings group() {
    if (take('?')) m_rest.remove_prefix(std::min(m_rest.find_first_of(":>)"), m_rest.size()));
    if (!take(':')) take('>');
    Strings words = alternatives();
    take(')');
    if (repeat() == Repeat::optional) words.clear();
    return words;
  }

  void skip_class() {
    take('^');
    take(']');
    while (!m_rest.empty() && !take(']')) {
      if (m_rest.starts_with("[:") && contains(m_rest, ":]")) {
        m_rest = after(m_rest, ":]");
      } else if (next() == '\\') {
        next();
      }
    }
  }

  // What follows `\x`, `\p` or the first digit of an octal code is no literal text.
  void skip_argument_of(char escape) {
    const bool is_class = escape == 'p' || escape == 'P';
    for (int more = 2; more > 0 && is_digit(escape) && !m_rest.empty() && is_digit(m_rest[0]); --more) next();
    if (!is_class && escape != 'x') return;
    if (m_rest.starts_with('{')) {
      m_rest = after(m_rest, "}");
    } else {
      m_rest.remove_prefix(std::min<size_t>(is_class ? 1 : 2, m_rest.size()));
    }
  }

  // Reads anything but a group. Answers what the sieve sees of it: a character, zero for what the sieve
  // passes over, or nothing where that varies.
  std::optional<char> atom() {
    char c = next();
    bool varies = c == '.' || c == '[';
    if (c == '[') {
      skip_class();
    } else if (c == '\\' && (is_letter(c = next()) || is_digit(c))) {
      skip_argument_of(c);
      varies = !contains("sbnt", {&c, 1});
      c = ' ';
    }
    const bool repeated = repeat() != Repeat::once;
    if (varies || (repeated && squeezed(c) != 0)) return std::nullopt;
    return squeezed(c);
  }

  // Every start-up reads all the rules' patterns, and most of their text is plain words.
  void take_plain_text() {
    size_t size = 0;
    while (size < m_rest.size() && (is_word_character(m_rest[size]) || m_rest[size] == ' ')) ++size;
    // A repeat may follow the last one.
    if (size > 0) --size;
    size_t length = m_run.size();
    m_run.resize(length + size);
    for (const char c : m_rest.substr(0, size)) {
      m_run[length] = static_cast<char>(c | 0x20);
      length += c == ' ' || c == '_' ? 0 : 1;
    }
    m_run.resize(length);
    m_rest.remove_prefix(size);
  }

  // After its brace. The same few phrases stand in hundreds of patterns.
  const Strings& phrase() {
    static const Memo<Strings>& known = *new Memo<Strings>();
    static const Strings none;
    const std::string_view inside = before(m_rest, "}");
    const std::string_view name = inside.substr(inside.find(':') + 1);
    m_rest = after(m_rest, "}");
    if (repeat() == Repeat::optional) return none;
    return known.get(name, [&] { return required_words(expand_phrases("{:" + std::string(name) + "}")); });
  }

  // Adds the words of one alternative, and says whether it has any.
  bool sequence(Strings& words) {
    const size_t first = words.size();
    size_t best = 0;
    const auto choose = [&](std::span<const std::string> choice) {
      if (shortest(choice) <= best) return;
      best = shortest(choice);
      words.resize(first);
      words.insert(words.end(), choice.begin(), choice.end());
    };
    const auto end_run = [&] {
      choose({&m_run, 1});
      m_run.clear();
    };
    for (take_plain_text(); !m_rest.empty() && m_rest[0] != '|' && m_rest[0] != ')'; take_plain_text()) {
      if (take('(')) {
        end_run();
        choose(group());
      } else if (take('{')) {
        end_run();
        choose(phrase());
      } else if (const std::optional<char> c = atom(); !c) {
        end_run();
      } else if (*c != 0) {
        m_run += *c;
      }
    }
    end_run();
    return best > 0;
  }

  std::string_view m_rest;
  std::string m_run;  // the fixed letters and digits since the last part that varies
};

}  // namespace

Strings required_words(std::string_view pattern) { return ExpressionReader(pattern).alternatives(); }

}  // namespace stackmend
