#pragma once

#include <memory>

#include "base/text.h"
#include "formats/python/syntax.h"

namespace stackmend::python {

// What is known of a Python value without running anything.
struct Value {
  enum class Kind : uint8_t {
    unknown,  // `text` may hold the last string that went into it, a hint at a library's name
    none,
    number,  // True and False too
    string,
    path,  // a pathlib.Path
    sequence,
    dictionary,  // `items` are the keys
    reference,   // `text` is the dotted name of something imported
    function,    // defined in this file
  };

  Kind kind = Kind::unknown;
  long long number = 0;
  std::string text;
  std::shared_ptr<const std::vector<Value>> items;
  const Node* definition = nullptr;

  static Value of_number(long long number) { return {Kind::number, number}; }
  static Value of_truth(std::optional<bool> truth) { return truth ? of_number(*truth ? 1 : 0) : Value(); }
  static Value of_text(std::string_view text, Kind kind = Kind::string) {
    return {kind, 0, std::string(text)};
  }
  static Value of_items(std::vector<Value> items, Kind kind = Kind::sequence) {
    return {kind, 0, "", std::make_shared<const std::vector<Value>>(std::move(items))};
  }

  bool is_text() const { return kind == Kind::string || kind == Kind::path; }
  bool refers_to(std::string_view name) const { return kind == Kind::reference && text == name; }
  std::optional<bool> truth() const;
  // An unknown value that was made from this one, and keeps its hint.
  Value derived() const { return of_text(is_text() || kind == Kind::unknown ? text : "", Kind::unknown); }
};

// An arithmetic operator or a comparison, as the syntax tree spells it.
Value apply_operator(std::string_view operation, const Value& left, const Value& right);

Value apply_subscript(const Value& object, const Value& index);
Value apply_slice(const Value& object, std::optional<long long> lower_bound,
                  std::optional<long long> upper_bound);

}  // namespace stackmend::python
