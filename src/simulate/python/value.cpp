#include "simulate/python/value.h"

#include <memory>

#include "base/path.h"
#include "simulate/python/value_store.h"

namespace stackmend::python {
namespace {

// Repeated doubling in a crafted file must not fill the memory.
constexpr size_t k_largest = 4096;

// Negative, zero or positive; nothing if the values do not settle it.
std::optional<int> order_of(const Value& left, const Value& right) {
  if (left.kind != right.kind) return std::nullopt;
  if (left.kind == Value::Kind::number) return (left.number > right.number) - (left.number < right.number);
  if (left.kind == Value::Kind::string) return left.text.compare(right.text);
  if (left.kind == Value::Kind::none) return 0;
  if (left.kind != Value::Kind::sequence) return std::nullopt;
  for (size_t i = 0; i < std::min(left.items->size(), right.items->size()); ++i) {
    if ((*left.items)[i].items) return std::nullopt;
    if (const std::optional<int> order = order_of((*left.items)[i], (*right.items)[i]); order != 0)
      return order;
  }
  return (left.items->size() > right.items->size()) - (left.items->size() < right.items->size());
}

std::optional<bool> are_equal(const Value& left, const Value& right) {
  if (const std::optional<int> order = order_of(left, right)) return *order == 0;
  const auto is_literal = [](const Value& value) {
    return value.kind == Value::Kind::none || value.kind == Value::Kind::number ||
           value.kind == Value::Kind::string;
  };
  return is_literal(left) && is_literal(right) ? std::optional(false) : std::nullopt;
}

std::optional<bool> is_member(const Value& element, const Value& container) {
  if (element.kind == Value::Kind::string && container.kind == Value::Kind::string)
    return contains(container.text, element.text);
  // An empty container is usually filled later, by code that is not followed.
  if (container.kind != Value::Kind::sequence || container.items->empty()) return std::nullopt;
  std::optional<bool> found = false;
  for (const Value& item : *container.items) {
    const std::optional<bool> equal = are_equal(element, item);
    if (equal == true) return true;
    if (!equal) found = std::nullopt;
  }
  return found;
}

Value negated_if(bool negate, std::optional<bool> truth) {
  return Value::of_truth(truth && negate ? !*truth : truth);
}

Value interpolate(const Value& pattern, const Value& values) {
  std::string text(pattern.text);
  for (const Value& value : values.one_or_many()) {
    const size_t field = text.find("%s");
    if (field == std::string::npos || !value.is_text() || text.size() > k_largest) return {};
    text.replace(field, 2, value.text);
  }
  return Value::of_text(text);
}

Value add(const Value& left, const Value& right) {
  if (left.kind == Value::Kind::string && right.kind == Value::Kind::string && left.text.size() < k_largest) {
    return Value::of_parts({left.text, right.text}, Value::Kind::string);
  }
  if (left.kind == Value::Kind::sequence && right.kind == Value::Kind::sequence &&
      left.items->size() < k_largest) {
    std::vector<Value> items(left.items->begin(), left.items->end());
    items.insert(items.end(), right.items->begin(), right.items->end());
    return Value::of_items(items);
  }
  return right.text.starts_with('/') ? right.derived() : Value();
}

}  // namespace

Value Value::of_parts(std::initializer_list<std::string_view> parts, Kind kind) {
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  char* const start = static_cast<char*>(ValueStore::allocate(size));
  if (start == nullptr) return {};
  char* end = start;
  for (const std::string_view part : parts) end += part.copy(end, part.size());
  return {.kind = kind, .text = {start, size}};
}

Value Value::of_member(std::string_view origin, std::string_view member) {
  const size_t size = origin.size() + 1 + member.size();
  char* const start = static_cast<char*>(ValueStore::allocate(size));
  if (start == nullptr) return {};
  start[origin.copy(start, origin.size())] = '.';
  member.copy(start + origin.size() + 1, member.size());
  return {.kind = Kind::reference, .text = {start, size}};
}

Value Value::of_items(std::span<const Value> items, Kind kind) {
  void* const list = ValueStore::allocate(sizeof items);
  auto* const copies = static_cast<Value*>(ValueStore::allocate(items.size_bytes()));
  if (list == nullptr || copies == nullptr) return {};
  std::uninitialized_copy(items.begin(), items.end(), copies);
  return {.kind = kind, .items = new (list) std::span<const Value>(copies, items.size())};
}

std::optional<bool> Value::truth() const {
  if (kind == Value::Kind::none) return false;
  if (kind == Value::Kind::number) return number != 0;
  if (kind == Value::Kind::string) return !text.empty();
  return std::nullopt;
}

Value apply_operator(std::string_view operation, const Value& left, const Value& right) {
  if (operation == "+") return add(left, right);
  if (operation == "%") return left.kind == Value::Kind::string ? interpolate(left, right) : Value();
  if (operation == "/") {
    if (left.kind != Value::Kind::path || !right.is_text() || left.text.size() > k_largest)
      return right.derived();
    return Value::of_text(join_path(left.text, right.text), Value::Kind::path);
  }
  if (operation == "|" && left.kind == Value::Kind::number && right.kind == Value::Kind::number)
    return Value::of_number(left.number | right.number);
  if (is_one_of(operation, {"==", "is", "!=", "<>", "is not"})) {
    return negated_if(operation != "==" && operation != "is", are_equal(left, right));
  }
  if (operation == "in" || operation == "not") return negated_if(operation == "not", is_member(left, right));
  const std::optional<int> order =
      is_one_of(operation, {"<", "<=", ">", ">="}) ? order_of(left, right) : std::nullopt;
  if (!order) return {};
  return Value::of_truth(*order == 0 ? operation.ends_with('=') : (*order < 0) == operation.starts_with('<'));
}

Value apply_subscript(const Value& object, const Value& index) {
  if (object.kind != Value::Kind::sequence || index.kind != Value::Kind::number) return {};
  const auto size = static_cast<long long>(object.items->size());
  const long long at = index.number < 0 ? size + index.number : index.number;
  return at >= 0 && at < size ? (*object.items)[static_cast<size_t>(at)] : Value();
}

Value apply_slice(const Value& object, std::optional<long long> lower_bound,
                  std::optional<long long> upper_bound) {
  if (object.kind != Value::Kind::sequence && object.kind != Value::Kind::string) return {};
  const auto size = static_cast<long long>(object.items ? object.items->size() : object.text.size());
  const auto clamp = [&](long long at) { return std::clamp(at < 0 ? size + at : at, 0LL, size); };
  const long long from = clamp(lower_bound.value_or(0));
  const long long to = std::max(from, clamp(upper_bound.value_or(size)));
  if (object.items) return Value::of_items({object.items->begin() + from, object.items->begin() + to});
  return Value::of_text(object.text.substr(static_cast<size_t>(from), static_cast<size_t>(to - from)));
}

}  // namespace stackmend::python
