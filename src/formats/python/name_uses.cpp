#include "formats/python/name_uses.h"

#include <unordered_map>

namespace stackmend::python {
namespace {

// What the names of one file stand for. Scopes are not told apart: a name that is wrongly taken for sys.path
// only earns the file the benefit of the doubt.
class Bindings {
 public:
  Bindings(const NamePatterns& patterns, const SyntaxTree& tree) : m_patterns(patterns) {
    collect(*tree.root);
    for (const std::string_view statement : tree.inner_imports) {
      if (may_bind(statement)) collect(*parse(statement).root);
    }
  }

  bool has_renamed() const { return m_has_renamed; }

  std::string resolve(std::string_view written) const {
    const std::string_view head = before(written, ".");
    const auto found = m_targets.find(head);
    return found == m_targets.end() ? std::string(written)
                                    : found->second + std::string(written.substr(head.size()));
  }

 private:
  // Spares the parsing of a plain `import x`, and of `from x import y` where no pattern starts with x.
  bool may_bind(std::string_view statement) const {
    if (contains_word(statement, "as") || statement.find_first_of(";\\") != std::string_view::npos)
      return true;
    const std::vector<std::string_view> words = split_words(statement);
    return words.size() > 1 && words[0] == "from" && m_patterns.may_start(words[1]);
  }

  void collect(const Node& statement) {
    if (statement.kind == NodeKind::import || statement.kind == NodeKind::from_import) {
      for (const Node& alias : statement) import(statement, alias);
    } else if (statement.kind == NodeKind::assignment && statement.first->kind == NodeKind::name) {
      if (const std::optional<std::string> value = dotted_name(*statement.last))
        bind(statement.first->text, resolve(*value));
    } else if (statement.kind >= NodeKind::block) {
      // An expression holds no statement, and may be deeper than the stack.
      for (const Node& child : statement) collect(child);
    }
  }

  void import(const Node& statement, const Node& alias) {
    const bool is_from = statement.kind == NodeKind::from_import;
    const std::string_view origin = is_from ? statement.text : alias.text;
    if (!m_patterns.may_start(origin) && (alias.first == nullptr || !m_patterns.may_end(alias.text))) return;
    const std::string target =
        is_from ? std::string(origin) + "." + std::string(alias.text) : std::string(origin);
    if (is_from || alias.first != nullptr)
      bind(alias.first != nullptr ? alias.first->text : alias.text, target);
  }

  static std::optional<std::string> dotted_name(const Node& expression) {
    constexpr size_t k_longest_name = 200;
    std::string name;
    const Node* node = &expression;
    for (; node->kind == NodeKind::attribute && name.size() < k_longest_name; node = node->first)
      name.insert(0, "." + std::string(node->text));
    if (node->kind != NodeKind::name) return std::nullopt;
    return std::string(node->text) + name;
  }

  void bind(std::string_view name, std::string target) {
    const bool is_whole = m_patterns.matches(target);
    constexpr size_t k_longest_target = 200;
    if (target.size() > k_longest_target || (!is_whole && !m_patterns.may_start(target))) return;
    m_has_renamed |= is_whole && !m_patterns.may_end(name);
    m_targets[name] = std::move(target);
  }

  const NamePatterns& m_patterns;
  std::unordered_map<std::string_view, std::string> m_targets;
  bool m_has_renamed = false;
};

// The dotted name that ends the text.
std::string_view last_dotted_name(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && (is_name_character(text[start - 1]) || text[start - 1] == '.')) --start;
  return text.substr(start);
}

}  // namespace

NamePatterns::NamePatterns(const Strings& patterns) {
  for (const std::string& pattern : patterns) {
    const std::string ending = pattern.substr(pattern.find_last_of("*.") + 1);
    if (ending.empty()) continue;
    const auto last = static_cast<unsigned char>(ending.back());
    m_patterns[last].push_back({pattern, ending});
    if (ending.size() == 1) {
      m_bytes_before[last].set();
    } else {
      m_bytes_before[last].set(static_cast<unsigned char>(ending[ending.size() - 2]));
    }
    for (size_t dot = 0; (dot = pattern.find('.', dot)) != std::string::npos; ++dot)
      add_once(m_starts, pattern.substr(0, dot));
  }
}

std::span<const NamePatterns::Pattern> NamePatterns::candidates_for(std::string_view text) const {
  if (text.empty()) return {};
  const auto last = static_cast<unsigned char>(text.back());
  if (text.size() > 1 && !m_bytes_before[last][static_cast<unsigned char>(text[text.size() - 2])]) return {};
  return m_patterns[last];
}

bool NamePatterns::matches(std::string_view name) const {
  return std::ranges::any_of(candidates_for(name), [&](const Pattern& each) {
    const std::string_view pattern = each.text;
    if (pattern.starts_with('*')) return name.ends_with(pattern.substr(1));
    return name.ends_with(pattern) &&
           (name.size() == pattern.size() || name[name.size() - pattern.size() - 1] == '.');
  });
}

bool NamePatterns::may_end(std::string_view text) const {
  return std::ranges::any_of(candidates_for(text),
                             [&](const Pattern& each) { return text.ends_with(each.ending); });
}

bool NamePatterns::may_start(std::string_view name) const { return includes(m_starts, name); }

std::vector<NameUse> uses_of(const NamePatterns& patterns, const SyntaxTree& tree) {
  const Bindings bindings(patterns, tree);
  std::vector<NameUse> uses;
  for (const size_t bracket : tree.brackets) {
    const std::string_view text = tree.source.substr(0, bracket);
    if (!bindings.has_renamed() && !patterns.may_end(text)) continue;
    const std::string_view written = last_dotted_name(text);
    std::string name = bindings.resolve(written);
    if (patterns.matches(name))
      uses.push_back(
          {std::move(name), text.substr(0, text.size() - written.size()), tree.source.substr(bracket)});
  }
  return uses;
}

}  // namespace stackmend::python
