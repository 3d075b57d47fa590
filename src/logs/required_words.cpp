#include "logs/required_words.h"

#include "logs/word_sieve.h"

namespace stackmend {
namespace {

size_t shortest(const Strings& words) {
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
      Strings own = sequence();
      complete &= !own.empty();
      std::move(own.begin(), own.end(), std::back_inserter(words));
    } while (take('|'));
    return complete ? words : Strings();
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
    } else if (take('{')) {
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
    return repeat() == Repeat::optional ? Strings() : words;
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

  Strings sequence() {
    Strings best;
    std::string run;
    const auto end_run = [&] {
      if (run.size() > shortest(best)) best = {run};
      run.clear();
    };
    while (!m_rest.empty() && m_rest.front() != '|' && m_rest.front() != ')') {
      if (take('(')) {
        end_run();
        if (Strings words = group(); shortest(words) > shortest(best)) best = std::move(words);
      } else if (const std::optional<char> c = atom(); !c) {
        end_run();
      } else if (*c != 0) {
        run += *c;
      }
    }
    end_run();
    return best;
  }

  std::string_view m_rest;
};

}  // namespace

Strings required_words(std::string_view expression) { return ExpressionReader(expression).alternatives(); }

}  // namespace stackmend
