// The names that a module binds, from its syntax alone. Every branch counts, taken or not: a name that is
// wrongly thought present costs a miss, and one wrongly thought absent a false alarm.
#include <utility>

#include "simulate/python/module_summary.h"

namespace stackmend::python {
namespace {

class NameCollector {
 public:
  NameCollector(const SourceModule& module, Namespace& space, std::vector<std::string_view>& names)
      : m_module(module), m_space(space), m_names(names) {}

  void collect(const Node& statement) {
    switch (statement.kind) {
      case NodeKind::import:
      case NodeKind::from_import:
        return imports(statement);
      case NodeKind::assignment:
        for (const Node* target = statement.first; target != statement.last; target = target->next)
          bind(*target, statement.last);
        return;
      case NodeKind::annotated:
        return bind(*statement.first, statement.child(2));
      case NodeKind::augmented:
      case NodeKind::for_loop:
        bind(*statement.first, nullptr);
        break;
      case NodeKind::with_item:
        return bind(*statement.last, nullptr);
      case NodeKind::keyword_statement:
        m_space.is_open |= statement.text == "exec";
        return;
      case NodeKind::class_def:
        // `@enum.global_enum` copies an enumeration's members into the module.
        for (const Node& decorator : *statement.first)
          m_space.is_open |= contains(decorator.text, "global_enum");
        [[fallthrough]];
      case NodeKind::function:
        m_names.emplace_back(statement.text);
        return;
      case NodeKind::if_statement:
        if (statement.first->text == "TYPE_CHECKING") return typing_block(statement);
        break;
      case NodeKind::call:
        m_space.is_open |= statement.first->text == "global_enum";
        return;
      case NodeKind::block:
      case NodeKind::maybe:
      case NodeKind::try_statement:
      case NodeKind::handler:
      case NodeKind::with_statement:
        break;
      default:
        return;
    }
    for (const Node& child : statement) collect(child);
  }

 private:
  void typing_block(const Node& statement) {
    constexpr size_t k_names_of_a_listing = 20;
    const size_t names = m_names.size();
    const size_t stars = m_space.stars.size();
    collect(*statement.child(1));
    m_space.lists_lazy_names |=
        m_names.size() >= names + k_names_of_a_listing && m_space.stars.size() == stars;
    if (statement.child(2) != nullptr) collect(*statement.child(2));
  }

  void imports(const Node& statement) {
    const bool is_from = statement.kind == NodeKind::from_import;
    const bool needs_origin = is_from && (m_module.is_package || statement.first->text == "*");
    const std::string origin = needs_origin ? absolute_name(statement.text, m_module) : "";
    for (const Node& alias : statement) {
      if (alias.text == "*") {
        m_space.stars.push_back(origin);
        continue;
      }
      const std::string_view name = alias.first != nullptr ? alias.first->text : before(alias.text, ".");
      const bool is_own = is_from && origin == m_module.name && name == alias.text;
      if (is_own) m_space.own_imports.emplace_back(name);
      if (!is_own) m_names.push_back(name);
      if (name == "__all__") note_all(nullptr);
    }
  }

  void bind(const Node& target, const Node* value) {
    if (target.kind == NodeKind::sequence || target.kind == NodeKind::unary) {
      for (const Node& element : target) bind(element, nullptr);
    } else if (target.kind == NodeKind::name) {
      m_names.emplace_back(target.text);
      if (target.text == "__all__") note_all(value);
    }
  }

  void note_all(const Node* value) {
    m_space.all.reset();
    if (std::exchange(m_space.has_all, true) || value == nullptr || value->kind != NodeKind::sequence) return;
    Strings names;
    names.reserve(std::distance(value->begin(), value->end()));
    for (const Node& element : *value) {
      if (element.kind != NodeKind::string || element.first != nullptr) return;
      names.emplace_back(string_contents(element.text));
    }
    m_space.all = std::move(names);
  }

  const SourceModule& m_module;
  Namespace& m_space;
  std::vector<std::string_view>& m_names;
};

}  // namespace

std::string absolute_name(std::string_view written, const SourceModule& module) {
  if (std::ranges::any_of(written, is_space)) {
    std::string closed_up(written);
    std::erase_if(closed_up, [](char c) { return is_space(c) || c == '\\'; });
    return absolute_name(closed_up, module);
  }
  size_t dots = 0;
  while (dots < written.size() && written[dots] == '.') ++dots;
  if (dots == 0) return std::string(written);
  std::string_view base = module.name;
  for (size_t level = module.is_package ? 1 : 0; level < dots; ++level) {
    const size_t last_dot = base.rfind('.');
    if (last_dot == std::string_view::npos) return "";
    base = base.substr(0, last_dot);
  }
  const std::string_view rest = written.substr(dots == written.size() ? dots : dots - 1);
  std::string name;
  name.reserve(base.size() + rest.size());
  return std::move(name.append(base).append(rest));
}

Namespace namespace_of(const SyntaxTree& tree, const Effects& effects, const SourceModule& module,
                       std::vector<std::string_view>& names) {
  Namespace space;
  names = tree.global_names;
  names.insert(names.end(), tree.walrus_names.begin(), tree.walrus_names.end());
  NameCollector(module, space, names).collect(*tree.root);
  space.names = NameSet(names);
  if (effects.changes_all || includes(tree.global_names, "__all__")) space.all.reset();
  space.is_open |= tree.error_line != 0 || effects.defines_names_dynamically ||
                   (effects.calls_setattr && effects.changes_all);
  return space;
}

}  // namespace stackmend::python
