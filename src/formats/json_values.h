#pragma once

#include <nlohmann/json.hpp>

// Reading JSON that another program wrote: what is absent or of another type is empty.
namespace stackmend {

using Json = nlohmann::json;

inline Json parse_json(std::string_view text) {
  return Json::parse(text, nullptr, /*allow_exceptions=*/false);
}

inline const Json& member(const Json& object, const char* key) {
  static const Json nothing;
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

inline std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

}  // namespace stackmend
