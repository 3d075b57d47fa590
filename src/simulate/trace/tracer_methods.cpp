// The methods of strings, containers, versions and regular expressions that programs decide by.
#include <re2/re2.h>

#include "simulate/trace/tracer.h"

namespace stackmend::trace {
namespace {

std::string_view stripped(std::string_view text, std::string_view name, std::string_view characters) {
  if (name != "rstrip") text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  if (name != "lstrip") text = text.substr(0, text.find_last_not_of(characters) + 1);
  return text;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

}  // namespace

std::optional<std::string> Tracer::text_of(const Value& value) {
  if (value.kind == Kind::string || value.kind == Kind::path || value.kind == Kind::version)
    return std::string(value.text);
  if (value.kind == Kind::integer) return std::to_string(value.number);
  return value.kind == Kind::none ? std::optional<std::string>("None") : std::nullopt;
}

Value Tracer::native_method(const Value& self, std::string_view name, const Arguments& arguments) {
  if (self.kind == Kind::list) return list_method(self, name, arguments);
  if (self.kind == Kind::dictionary) return dictionary_method(self, name, arguments);
  if (self.kind == Kind::match) return match_method(self, name, arguments);
  Value result;
  if (self.kind == Kind::pattern && arguments.positional.size() == 1)
    result = match_pattern(self.text, name, force(arguments.positional[0]));
  if (self.kind == Kind::string && arguments.keywords.empty() && arguments.is_complete())
    result = string_method(self, name, arguments);
  if (self.kind == Kind::path) {
    std::vector<python::Value> exported;
    for (const Value& each : arguments.positional) exported.push_back(export_value(force(each)));
    if (name != "glob") result = import_value(python::call_method(export_value(self), name, exported));
  }
  if (result.kind == Kind::unknown) may_raise();
  return result.derived_from(self);
}

Value Tracer::interpolate(std::string_view pattern, std::string_view field, const Values& values) {
  std::string text;
  const Package* about = nullptr;
  for (const Value& each : values) {
    const Value value = force(each);
    const std::optional<std::string> piece = text_of(value);
    if (!piece || !contains(pattern, field) || contains(before(pattern, field), field.substr(0, 1)))
      return {};
    text.append(before(pattern, field)).append(*piece);
    pattern = after(pattern, field);
    if (value.about != nullptr) about = value.about;
  }
  if (contains(pattern, field.substr(0, 1))) return {};
  return Value::of_text(keep_text(text.append(pattern))).derived_from({.about = about});
}

Value Tracer::split_string(std::string_view text, std::string_view name, const Arguments& arguments) {
  const Value separator = force(arguments.get(0));
  const Value limit = force(arguments.get(1));
  if (separator.kind != Kind::string || separator.text.empty() ||
      (limit.kind != Kind::absent && !limit.is_number()))
    return {};
  const bool from_end = name.starts_with('r');
  const bool partitions = name.ends_with("partition");
  Values parts;
  for (long long left = partitions ? 1 : limit.is_number() ? limit.number : -1; left != 0; --left) {
    const size_t at = from_end ? text.rfind(separator.text) : text.find(separator.text);
    if (at == std::string_view::npos) break;
    const std::string_view head = text.substr(0, at);
    const std::string_view tail = text.substr(at + separator.text.size());
    parts.push_back(Value::of_text(from_end ? tail : head));
    if (partitions) parts.push_back(separator);
    text = from_end ? head : tail;
  }
  parts.push_back(Value::of_text(text));
  if (partitions) parts.resize(3, Value::of_text(""));
  if (from_end) std::ranges::reverse(parts);
  return new_list(std::move(parts), partitions ? List::Type::tuple : List::Type::list);
}

Value Tracer::string_method(const Value& self, std::string_view name, const Arguments& arguments) {
  const std::string_view text = self.text;
  const Value first = force(arguments.get(0));
  const size_t count = arguments.positional.size();
  if (is_one_of(name, {"split", "rsplit", "partition", "rpartition"}))
    return split_string(text, name, arguments);
  if (name == "format") return interpolate(text, "{}", arguments.positional);
  if (!is_ascii(text)) return {};
  if (name == "lower") return Value::of_text(keep_text(lower(text)));
  if (name == "isdigit" || name == "isnumeric")
    return Value::of_truth(!text.empty() && std::ranges::all_of(text, is_digit));
  if (name.ends_with("strip") && (count == 0 || first.kind == Kind::string))
    return Value::of_text(stripped(text, name, count == 0 ? " \t\r\n\f\v" : first.text));
  if (name == "find" && count == 1 && first.kind == Kind::string)
    return Value::of_integer(static_cast<long long>(text.find(first.text)));
  if (name == "replace" && count == 2 && first.kind == Kind::string && !first.text.empty()) {
    constexpr size_t k_longest_result = 4096;
    const Value second = force(arguments.get(1));
    const bool fits = second.kind == Kind::string && text.size() * second.text.size() < k_longest_result;
    return fits ? Value::of_text(keep_text(replace_all(text, first.text, second.text))) : Value();
  }
  if (count != 1 || !is_one_of(name, {"startswith", "endswith", "join"})) return {};
  const Items items = first.kind == Kind::string && name != "join" ? Items{{first}} : items_of(first);
  Strings pieces;
  for (const Value& each : items.sure) {
    const Value piece = force(each);
    if (piece.kind != Kind::string || items.may_have_more || piece.text.size() * items.sure.size() > 4096)
      return {};
    pieces.emplace_back(piece.text);
  }
  if (items.may_have_more) return {};
  if (name == "join") return Value::of_text(keep_text(join(pieces, text))).derived_from(first);
  return Value::of_truth(std::ranges::any_of(pieces, [&](const std::string& piece) {
    return name == "startswith" ? text.starts_with(piece) : text.ends_with(piece);
  }));
}

Value Tracer::list_method(const Value& self, std::string_view name, const Arguments& arguments) {
  List& list = self.as<List>();
  if (name == "copy") return new_list(items_of(self), list.type);
  list.is_open |= self.is_doubtful;
  if ((name == "append" || name == "add") && arguments.positional.size() == 1) {
    append(list, arguments.positional[0]);
    return k_none;
  }
  if (name == "extend" && arguments.positional.size() == 1) {
    const Items more = items_of(force(arguments.positional[0]));
    for (const Value& item : more.sure) append(list, item);
    list.is_open |= more.may_have_more;
    return k_none;
  }
  if (!is_one_of(name, {"index", "count"})) escape(self);
  return unknown_call(arguments);
}

Value Tracer::dictionary_method(const Value& self, std::string_view name, const Arguments& arguments) {
  Dictionary& own = self.as<Dictionary>();
  const Value key = force(arguments.get(0));
  if (is_one_of(name, {"keys", "values", "items"})) {
    Items items = items_of(self);
    for (Value& each : items.sure) {
      const Value value = *own.entries.find(each.text);
      if (name != "keys") each = name == "values" ? value : new_list({each, value}, List::Type::tuple);
    }
    Value view = new_list(items.sure, List::Type::list);
    if (items.may_have_more) view.as<List>().batch = &m_shared;
    return view;
  }
  if (name == "copy" || (name == "update" && !self.is_doubtful)) {
    Dictionary& target = name == "copy" ? new_dictionary() : own;
    if (name == "copy" || key.kind != Kind::absent) update(target, name == "copy" ? self : key);
    if (arguments.has_more_keywords) update(target, {});
    for (const auto& [word, value] : arguments.keywords) set(target.entries, word, value);
    return name == "copy" ? Value::of(Kind::dictionary, &target) : k_none;
  }
  if (name == "get" && (key.kind != Kind::string || self.is_doubtful)) return item(self, key).doubted();
  if (!is_one_of(name, {"get", "pop", "setdefault"}) || key.kind != Kind::string || self.is_doubtful) {
    escape(self);
    return unknown_call(arguments);
  }
  const Value given = arguments.get(1);
  const Value fallback = given.kind == Kind::absent && name != "pop" ? k_none : given;
  const Value* entry = own.entries.find(key.text);
  Value result = entry == nullptr ? fallback.doubted(own.may_have_more()) : *entry;
  if (entry != nullptr && entry->may_be_absent) result = either(fallback, result);
  if (result.kind == Kind::absent || result.may_be_absent) may_raise();
  if (result.kind == Kind::absent) result = {};
  result.may_be_absent = false;
  if (name != "get") set(own.entries, key.text, name == "pop" ? k_absent : result);
  return result;
}

Value Tracer::version_attribute(const Value& value, std::string_view name) {
  const std::optional<Version> version = Version::parse(value.text);
  if (!version) return {};
  if (name == "major" || name == "minor" || name == "micro")
    return Value::of_integer(version->part(name == "major" ? 0 : name == "minor" ? 1 : 2));
  if (name == "is_prerelease") return Value::of_truth(version->is_prerelease());
  if (name == "is_postrelease") return Value::of_truth(version->is_postrelease());
  for (const std::string_view stage : {"rc", "a", "b"}) {
    const std::optional<long long> number = parse_number(after(value.text, stage));
    if (name == "pre" && number && !contains(value.text, "+"))
      return new_list({Value::of_text(stage), Value::of_integer(*number)}, List::Type::tuple);
  }
  Values numbers;
  Strings texts;
  for (const long long number : version->release()) {
    numbers.push_back(Value::of_integer(number));
    texts.push_back(std::to_string(number));
  }
  if (name == "base_version") return Value::of_text(keep_text(join(texts, ".")));
  return name == "release" ? new_list(std::move(numbers), List::Type::tuple) : Value();
}

// RE2 refuses what it cannot match as Python does.
Value Tracer::match_pattern(std::string_view pattern, std::string_view how, const Value& subject) {
  if (subject.kind != Kind::string || !is_one_of(how, {"match", "fullmatch", "search"}) ||
      !is_ascii(subject.text) || contains(subject.text, "\n"))
    return {};
  std::shared_ptr<const RE2>& compiled = m_patterns[pattern];
  if (!compiled) compiled = std::make_shared<const RE2>(std::string(pattern), RE2::Quiet);
  if (!compiled->ok()) return {};
  std::vector<re2::StringPiece> groups(static_cast<size_t>(compiled->NumberOfCapturingGroups()) + 1);
  const RE2::Anchor anchor = how == "search"  ? RE2::UNANCHORED
                             : how == "match" ? RE2::ANCHOR_START
                                              : RE2::ANCHOR_BOTH;
  const std::string_view text = subject.text.empty() ? "" : subject.text;
  if (!compiled->Match({text.data(), text.size()}, 0, text.size(), anchor, groups.data(),
                       static_cast<int>(groups.size())))
    return k_none.derived_from(subject);
  Dictionary& found = new_dictionary();
  const auto group = [&](size_t i) {
    return groups[i].data() == nullptr
               ? k_none
               : Value::of_text({groups[i].data(), groups[i].size()}).derived_from(subject);
  };
  for (size_t i = 0; i < groups.size(); ++i) found.entries.at(keep_text(std::to_string(i))) = group(i);
  for (const auto& [name, number] : compiled->NamedCapturingGroups())
    found.entries.at(name) = group(static_cast<size_t>(number));
  return Value::of(Kind::match, &found).derived_from(subject);
}

Value Tracer::match_method(const Value& self, std::string_view name, const Arguments& arguments) {
  const Slots& groups = self.as<Dictionary>().entries;
  Values found;
  if (name == "groups" && arguments.positional.empty()) {
    for (size_t i = 1; groups.find(std::to_string(i)) != nullptr; ++i)
      found.push_back(*groups.find(std::to_string(i)));
  } else if (name == "group" && !arguments.positional.empty()) {
    for (const Value& key : arguments.positional) {
      const Value* group = groups.find(text_of(force(key)).value_or(""));
      found.push_back(group != nullptr ? *group : Value());
    }
    if (found.size() == 1) return found[0].doubted(self.is_doubtful);
  } else {
    return {};
  }
  return new_list(std::move(found), List::Type::tuple).doubted(self.is_doubtful);
}

}  // namespace stackmend::trace
