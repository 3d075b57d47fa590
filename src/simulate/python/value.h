#pragma once

#include <span>

#include "base/text.h"
#include "formats/python/syntax.h"

namespace stackmend::python {

// What is known of a Python value without running anything. It refers to the source or to the ValueStore.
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
  std::string_view text;
  const std::span<const Value>* items = nullptr;
  const Node* definition = nullptr;

  static Value of_number(long long number) { return {Kind::number, number}; }
  static Value of_truth(std::optional<bool> truth) { return truth ? of_number(*truth ? 1 : 0) : Value(); }
  // These copy what they are given.
  static Value of_text(std::string_view text, Kind kind = Kind::string) { return of_parts({text}, kind); }
  static Value of_parts(std::initializer_list<std::string_view> parts, Kind kind);
  static Value of_member(std::string_view origin, std::string_view member);
  static Value of_items(std::span<const Value> items, Kind kind = Kind::sequence);
  static Value of_item(const Value& only) { return of_items({&only, 1}); }

  bool is_text() const { return kind == Kind::string || kind == Kind::path; }
  bool refers_to(std::string_view name) const { return kind == Kind::reference && text == name; }
  std::optional<bool> truth() const;
  // An unknown value that was made from this one, and keeps its hint.
  Value derived() const { return {.text = is_text() || kind == Kind::unknown ? text : ""}; }
  // The items of a sequence, or else the value itself.
  std::span<const Value> one_or_many() const { return kind == Kind::sequence ? *items : std::span(this, 1); }
};

// An arithmetic operator or a comparison, as the syntax tree spells it.
Value apply_operator(std::string_view operation, const Value& left, const Value& right);

Value apply_subscript(const Value& object, const Value& index);
Value apply_slice(const Value& object, std::optional<long long> lower_bound,
                  std::optional<long long> upper_bound);

}  // namespace stackmend::python
