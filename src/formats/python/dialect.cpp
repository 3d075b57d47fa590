// Parses every part that the parser leaves for later: bodies, signatures, tables and the fields of f-strings.
#include "formats/python/dialect.h"

#include "base/format.h"
#include "base/text.h"
#include "formats/python/literals.h"

namespace stackmend::python {
namespace {

class DialectReader {
 public:
  void read(const SyntaxTree& tree, int nesting) {
    // CPython's own limit for indentation.
    constexpr int k_deepest = 100;
    if (tree.error_line != 0) return refuse(tree.error_line, tree.is_too_deep);
    if (nesting > k_deepest) return refuse(tree.root->line, true);
    for (const FeatureUse& use : tree.features) note_use(dialect.features, use);
    // A long sum is a tree deeper than the stack.
    for (std::vector<const Node*> waiting = {tree.root}; !waiting.empty();) {
      const Node& node = *waiting.back();
      waiting.pop_back();
      for (const Node& child : node) waiting.push_back(&child);
      read_part(node, nesting + 1);
    }
  }

  void refuse(uint32_t line, bool is_too_deep = false) {
    if (dialect.error_line != 0 && dialect.error_line <= line) return;
    dialect.error_line = line;
    dialect.is_too_deep = is_too_deep;
  }

  Dialect dialect;

 private:
  void read_part(const Node& node, int nesting) {
    if (node.kind == NodeKind::string) {
      if (has_broken_escape(node.text)) note_use(dialect.features, {Feature::broken_escape, node.line});
      if (is_letter(node.text[0])) read_prefixed_string(node, nesting);
    } else if (node.kind == NodeKind::signature && node.first == nullptr) {
      read(parse_signature(node.text, node.line), nesting);
    } else if (node.kind == NodeKind::table) {
      read(parse_field(node.text, node.line), nesting);
    } else if (node.kind == NodeKind::body) {
      const SyntaxTree body = parse(node.text, node.line);
      if (body.root->first == nullptr && body.error_line == 0) refuse(body.root->line);
      read(body, nesting);
    }
  }

  void read_prefixed_string(const Node& node, int nesting) {
    const std::string prefix = prefix_of(node.text);
    if (prefix == "ur") note_use(dialect.features, {Feature::raw_unicode_string, node.line});
    if (!contains(prefix, "f") && !contains(prefix, "t")) return;
    note_use(dialect.features,
             {contains(prefix, "f") ? Feature::formatted_string : Feature::template_string, node.line});
    const std::string_view contents = string_contents(node.text);
    const std::string_view quotes =
        node.text.substr(prefix.size(), contents.data() - node.text.data() - prefix.size());
    const auto parts = formatted_parts(contents, contains(prefix, "r"));
    if (!parts) return refuse(node.line);
    for (const FormattedPart& part : *parts) {
      if (!part.is_field) continue;
      if (contains(part.text, quotes) || contains(part.text, "\\") ||
          (quotes.size() == 1 && contains(part.text, "\n")))
        note_use(dialect.features, {Feature::free_formatted_string, node.line});
      read(parse_field(part.text, node.line), nesting);
    }
  }
};

// Code that is new enough to import `typing` has no such name.
bool may_use_async_as_name(const SyntaxTree& tree) {
  constexpr size_t k_length_of_imports = 4096;
  const std::string_view source = tree.source;
  if (!tree.features.empty() || contains(source.substr(0, k_length_of_imports), "typing")) return false;
  // `y` is the rarest of its letters.
  for (size_t at = source.find("ync", 3); at != std::string_view::npos; at = source.find("ync", at + 1)) {
    const std::string_view rest = source.substr(at + 3);
    const bool is_word = source.substr(at - 2, 2) == "as" && !is_word_character(source[at - 3]);
    if (is_word && (rest.starts_with('=') || rest.starts_with(" =") || source[at - 3] == '.')) return true;
  }
  return false;
}

}  // namespace

Series series_of(const Version& python) { return static_cast<Series>(python.part(0) * 100 + python.part(1)); }

std::string name_of_series(Series series) { return compose("{}.{}", series / 100, series % 100); }

std::optional<SyntaxFault> Dialect::fault_under(Series python) const {
  std::optional<SyntaxFault> first;
  for (const FeatureUse& use : features) {
    if (!facts_of(use.feature).is_in(python) && (!first || use.line < first->line))
      first = {use.line, use.feature};
  }
  // The parser was held to Python 3's, and a later one may have more.
  const bool knows_the_grammar = python >= 300 && python <= k_newest_series;
  if (error_line != 0 && !is_too_deep && knows_the_grammar && (!first || error_line < first->line))
    first = {error_line};
  return first;
}

std::optional<FeatureUse> first_lacking_feature(const SyntaxTree& tree, Series python) {
  const auto is_lacking = [&](const FeatureUse& use) { return !facts_of(use.feature).is_in(python); };
  const bool has_hint = std::ranges::any_of(tree.features, is_lacking) ||
                        (python >= 300 && tree.may_hold_python_2) ||
                        (python >= 307 && may_use_async_as_name(tree));
  const std::optional<SyntaxFault> fault =
      has_hint ? dialect_of(tree.source).fault_under(python) : std::nullopt;
  return fault && fault->feature ? std::optional(FeatureUse{*fault->feature, fault->line}) : std::nullopt;
}

Dialect dialect_of(std::string_view source) {
  DialectReader reader;
  const SyntaxTree tree = parse(source);
  if (tree.starts_indented && tree.error_line == 0) reader.refuse(tree.root->line);
  reader.read(tree, 0);
  return std::move(reader.dialect);
}

}  // namespace stackmend::python
