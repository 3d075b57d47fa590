#include "history/name_walk.h"

namespace stackmend {
namespace {

using WalkState = WalkEnd::State;

std::string with_parts(std::string name, std::span<const std::string_view> parts) {
  for (const std::string_view part : parts) name.append(".").append(part);
  return name;
}

std::optional<Signature> parse_signature(std::string_view value) {
  using Kind = Parameter::Kind;
  if (!value.ends_with(')')) return std::nullopt;
  Signature signature{.is_wrapped = value.starts_with("f~")};
  Kind kind = Kind::positional_or_keyword;
  for (const std::string_view part : split(before(after(value, "("), ")"), ',')) {
    if (part == "/") {
      for (Parameter& earlier : signature.parameters) earlier.kind = Kind::positional_only;
    } else if (part.starts_with("**")) {
      signature.parameters.push_back({std::string(part.substr(2)), Kind::var_keyword});
    } else if (part.starts_with('*')) {
      if (part != "*") signature.parameters.push_back({std::string(part.substr(1)), Kind::var_positional});
      kind = Kind::keyword_only;
    } else if (!part.empty()) {
      signature.parameters.push_back({std::string(before(part, "=")), kind, !part.ends_with('=')});
    }
  }
  return signature;
}

// A field that a subclass repeats keeps its place.
void add_fields(Signature& signature, const Signature& fields) {
  std::vector<Parameter>& all = signature.parameters;
  for (const Parameter& field : fields.parameters) {
    const auto same =
        std::find_if(all.begin(), all.end(), [&](const Parameter& each) { return each.name == field.name; });
    if (same == all.end()) {
      all.push_back(field);
    } else {
      *same = field;
    }
  }
}

// Of two ways to read a name, the one that says more.
const WalkEnd& better_of(const WalkEnd& first, const WalkEnd& second) {
  if (first.is_found() || second.is_found()) return first.is_found() ? first : second;
  return first.is_absent() && !second.is_absent() ? second : first;
}

}  // namespace

std::string WalkEnd::home() const {
  return module.empty() || name.empty() ? module + name : module + "." + name;
}

Definition::Kind WalkEnd::kind() const {
  if (value.starts_with('m')) return Definition::Kind::module;
  if (value.starts_with('c')) return Definition::Kind::class_;
  return value.starts_with('f') || value.starts_with('d') ? Definition::Kind::function
                                                          : Definition::Kind::value;
}

WalkEnd NameWalk::resolve(std::string_view dotted_name) {
  const std::vector<std::string_view> parts = split(dotted_name, '.');
  if (--m_steps_left < 0 || !includes(m_import_names, parts[0])) return {.name = std::string(dotted_name)};
  const std::string_view value = m_file.value_of(parts[0], "", m_release);
  if (value.empty()) return {.state = WalkState::absent, .parts_left = parts.size() - 1};
  return descend({WalkState::found, std::string(parts[0]), "", value}, Parts(parts).subspan(1));
}

WalkEnd NameWalk::descend(const WalkEnd& scope, Parts parts) {
  if (parts.empty()) return scope;
  if (scope.kind() == Definition::Kind::module) return descend_module(scope, parts);
  if (scope.kind() == Definition::Kind::class_) return descend_class(scope, parts);
  return {.name = with_parts(scope.home(), parts)};
}

WalkEnd NameWalk::member_of(const WalkEnd& scope, std::string_view name) const {
  WalkEnd member{WalkState::found, scope.module,
                 scope.name.empty() ? std::string(name) : scope.name + "." + std::string(name)};
  member.value = m_file.value_of(member.module, member.name, m_release);
  if (member.value.empty()) member.state = WalkState::absent;
  if (member.value == "?") member.state = WalkState::undecided;
  return member;
}

WalkEnd NameWalk::follow(const WalkEnd& binding, Parts rest) {
  if (!binding.value.starts_with('=') && !binding.value.starts_with('~')) return descend(binding, rest);
  std::string target(binding.value.substr(1));
  if (target.ends_with('.')) target += binding.name.substr(binding.name.rfind('.') + 1);
  WalkEnd end = resolve(target);
  // The name is bound, whatever it stands for.
  if (!end.is_found())
    end = {.state = WalkState::found,
           .name = end.is_absent() || !end.module.empty() ? binding.home() : end.name};
  return descend(end, rest);
}

WalkEnd NameWalk::descend_module(const WalkEnd& module, Parts parts) {
  const Parts rest = parts.subspan(1);
  const WalkEnd attribute = member_of(module, parts[0]);
  WalkEnd submodule{WalkState::found, with_parts(module.module, parts.first(1))};
  submodule.value = m_file.value_of(submodule.module, "", m_release);
  if (submodule.value.empty()) {
    if (attribute.is_found()) return follow(attribute, rest);
    const bool is_absent = attribute.is_absent() && module.value == "m";
    return {is_absent ? WalkState::absent : WalkState::undecided, module.module, "", "", rest.size()};
  }
  if (!attribute.is_found() || attribute.value == "v") return descend(submodule, rest);
  // A package may bind a function under the name of the submodule that defines it.
  if (rest.empty()) return follow(attribute, rest);
  const WalkEnd inside = descend(submodule, rest);
  return inside.is_found() ? inside : better_of(inside, follow(attribute, rest));
}

WalkEnd NameWalk::descend_class(const WalkEnd& a_class, Parts parts) {
  WalkEnd end{WalkState::absent, a_class.module, a_class.name, "", parts.size() - 1};
  bool is_open = parts[0].starts_with("__") && parts[0].ends_with("__");  // `object` has many of these
  for (const WalkEnd& ancestor : ancestry_of(a_class)) {
    if (ancestor.kind() != Definition::Kind::class_) {
      is_open = is_open || !ancestor.module.empty() || m_may_inherit(ancestor.name, parts[0]);
      continue;
    }
    const WalkEnd member = member_of(ancestor, parts[0]);
    if (member.is_found()) return follow(member, parts.subspan(1));
    is_open = is_open || !member.is_absent() || ancestor.value.starts_with("c*");
    if (ancestor.value.starts_with("c?")) end.state = WalkState::absent_but_settable;
  }
  if (is_open) end.state = WalkState::undecided;
  return end;
}

std::vector<WalkEnd> NameWalk::ancestry_of(const WalkEnd& a_class) {
  std::vector<WalkEnd> all = {a_class};
  if (a_class.kind() != Definition::Kind::class_) return all;
  std::string_view bases = a_class.value.substr(1);
  if (bases.starts_with('?') || bases.starts_with('*')) bases.remove_prefix(1);
  for (const std::string_view base : split(bases, ',')) {
    if (base.empty()) continue;
    const WalkEnd found = base.starts_with('.') && --m_steps_left >= 0
                              ? follow(member_of({.module = a_class.module}, base.substr(1)), {})
                              : resolve(base);
    for (WalkEnd& ancestor : ancestry_of(found)) {
      // A base that several share is asked after all of them.
      std::erase_if(all, [&](const WalkEnd& each) { return each.home() == ancestor.home(); });
      all.push_back(std::move(ancestor));
    }
  }
  return all;
}

std::optional<Signature> NameWalk::constructor_of(const WalkEnd& a_class) {
  std::vector<Signature> fields;
  bool is_wrapped = false;
  for (const WalkEnd& ancestor : ancestry_of(a_class)) {
    if (ancestor.kind() != Definition::Kind::class_) {
      if (fields.empty() && m_may_inherit(ancestor.name, "__init__")) return std::nullopt;
      is_wrapped = is_wrapped || m_may_inherit(ancestor.name, "__init__");
      continue;
    }
    const std::string_view value = member_of(ancestor, "__init__").value;
    if (!value.starts_with('d') && !value.empty() && fields.empty()) return parse_signature(value);
    if (value.starts_with('d')) fields.push_back(parse_signature(value).value_or(Signature()));
  }
  if (fields.empty()) return std::nullopt;
  Signature signature{.is_wrapped = is_wrapped};
  for (auto each = fields.rbegin(); each != fields.rend(); ++each) add_fields(signature, *each);
  return signature;
}

std::optional<Signature> NameWalk::signature_of(const WalkEnd& callable) {
  if (callable.kind() == Definition::Kind::class_) return constructor_of(callable);
  if (!callable.value.starts_with('d')) return parse_signature(callable.value);
  const std::string home = callable.home();
  return constructor_of(resolve(home.substr(0, home.rfind('.'))));
}

}  // namespace stackmend
