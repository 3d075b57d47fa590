#include "formats/python/function_uses.h"

#include <array>
#include <map>

#include "formats/python/syntax.h"

namespace stackmend::python {
namespace {

class FunctionUseFinder {
 public:
  FunctionUseFinder(std::string_view source, const Strings& modules) : m_source(source), m_modules(modules) {}

  void read(const Node& block, int depth) {
    for (const Node& each : block) {
      if (each.kind == NodeKind::import || each.kind == NodeKind::from_import) note_import(each);
      const bool is_definition = each.kind == NodeKind::function || each.kind == NodeKind::class_def;
      if (!is_definition || each.last->kind != NodeKind::body || depth > 1 ||
          !mentions_alias(each.last->text))
        continue;
      const std::string_view text = each.last->text;
      const auto is_in_text = [&](const char* word) { return contains(text, word); };
      if (each.kind == NodeKind::function &&
          std::ranges::any_of(std::array{"ersion", "hasattr", "except", "_GE_", "_LT_"}, is_in_text))
        continue;
      const SyntaxTree body = parse(text, each.last->line);
      each.kind == NodeKind::function ? read_function(*body.root, each.child(1)->text)
                                      : read(*body.root, depth + 1);
    }
  }

  std::vector<FunctionUse> uses;

 private:
  void note_import(const Node& statement) {
    const bool is_from = statement.kind == NodeKind::from_import;
    for (const Node& alias : statement) {
      const std::string full =
          is_from ? std::string(statement.text) + "." + std::string(alias.text) : std::string(alias.text);
      if (!includes(m_modules, before(full, "."))) continue;
      const std::string_view name = alias.first != nullptr ? alias.first->text : before(alias.text, ".");
      m_aliases[name] = is_from || alias.first != nullptr ? full : std::string(name);
    }
  }

  bool mentions_alias(std::string_view text) const {
    return std::ranges::any_of(
        m_aliases, [&](const auto& alias) { return contains(text, std::string(alias.first) + "."); });
  }

  void read_function(const Node& body, std::string_view signature) {
    std::vector<const Node*> chains;
    std::vector<std::string_view> rebound;
    for (std::vector<const Node*> waiting = {&body}; !waiting.empty();) {
      const Node& node = *waiting.back();
      waiting.pop_back();
      if (node.kind == NodeKind::attribute && node.first->kind == NodeKind::name) chains.push_back(&node);
      const bool binds = node.kind == NodeKind::assignment || node.kind == NodeKind::for_loop ||
                         node.kind == NodeKind::for_clause;
      if (binds || node.kind == NodeKind::alias)
        rebound.push_back(node.first != nullptr ? node.first->text : node.text);
      // A local annotation is not evaluated.
      for (const Node& child : node) {
        if (node.kind != NodeKind::annotated || &child != node.child(1)) waiting.push_back(&child);
      }
    }
    for (auto each = chains.rbegin(); each != chains.rend(); ++each) {
      const Node& chain = **each;
      const auto alias = m_aliases.find(chain.first->text);
      if (alias == m_aliases.end() || includes(rebound, alias->first) ||
          is_parameter(signature, alias->first))
        continue;
      add(alias->second, chain);
    }
  }

  static bool is_parameter(std::string_view signature, std::string_view name) {
    return contains_word(replace_all(signature, std::string(name) + ".", ""), name);
  }

  void add(const std::string& holder, const Node& attribute) {
    const std::string last(attribute.text);
    std::string name = holder + "." + last;
    if (includes(m_seen, name)) return;
    m_seen.push_back(name);
    const bool is_probed = contains(m_source, "'" + last + "')") || contains(m_source, "\"" + last + "\")") ||
                           contains(m_source, "." + last + " = ");
    if (!is_probed) uses.push_back({std::move(name), attribute.line});
  }

  std::string_view m_source;
  const Strings& m_modules;
  std::map<std::string_view, std::string> m_aliases;
  Strings m_seen;
};

}  // namespace

std::vector<FunctionUse> unguarded_uses_in_functions(std::string_view source, const Strings& modules) {
  const SyntaxTree tree = parse(source);
  FunctionUseFinder finder(source, modules);
  finder.read(*tree.root, 0);
  return std::move(finder.uses);
}

}  // namespace stackmend::python
