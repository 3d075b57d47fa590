#include "formats/index_page.h"

#include <charconv>

#include "base/encoding.h"
#include "base/path.h"
#include "formats/json_values.h"
#include "formats/timestamp.h"

namespace stackmend {
namespace {

using HtmlAttributes = std::map<std::string, std::string>;

char32_t entity_value(std::string_view name) {
  static constexpr std::pair<std::string_view, char> k_named[] = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  for (const auto& [known, character] : k_named) {
    if (name == known) return static_cast<char32_t>(character);
  }
  if (!name.starts_with('#')) return 0;
  const bool is_hex = lower(name).starts_with("#x");
  uint16_t number = 0;
  std::from_chars(name.data() + (is_hex ? 2 : 1), name.data() + name.size(), number, is_hex ? 16 : 10);
  return number;
}

std::string without_entities(std::string_view text) {
  constexpr size_t k_longest_entity = 8;
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text[i] == '&' ? text.substr(i + 1, k_longest_entity) : "";
    const char32_t value = contains(rest, ";") ? entity_value(before(rest, ";")) : 0;
    if (value == 0) {
      plain += text[i];
      continue;
    }
    append_utf8(plain, value);
    i += before(rest, ";").size() + 1;
  }
  return plain;
}

std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

// Up to the end of the tag. A quoted value may hold a bare `>`, as ">=3.8" often does.
HtmlAttributes take_attributes(std::string_view& text) {
  const auto skip_spaces = [&] {
    while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
  };
  HtmlAttributes attributes;
  for (skip_spaces(); !text.empty() && text[0] != '>'; skip_spaces()) {
    std::string& value = attributes[lower(take_until(text, "=> \t\r\n\v\f"))];
    skip_spaces();
    if (!text.starts_with('=')) continue;
    text.remove_prefix(1);
    skip_spaces();
    const std::string_view quote = text.starts_with('"') ? "\"" : text.starts_with('\'') ? "'" : "";
    text.remove_prefix(quote.size());
    value = without_entities(take_until(text, quote.empty() ? "> \t\r\n" : quote));
    text.remove_prefix(std::min(quote.size(), text.size()));
  }
  return attributes;
}

void add_hash(Hashes& hashes, std::string_view algorithm, std::string_view digest) {
  if (is_hash_algorithm(algorithm) && !digest.empty())
    hashes.insert_or_assign(std::string(algorithm), lower(digest));
}

// "sha256=...&egg=..."
Hashes hashes_in_fragment(std::string_view fragment) {
  Hashes hashes;
  for (const std::string_view part : split(fragment, '&'))
    add_hash(hashes, before(part, "="), after(part, "="));
  return hashes;
}

void add_hashes_of_json(Hashes& hashes, const Json& object) {
  if (!object.is_object()) return;
  for (const auto& [algorithm, digest] : object.items()) add_hash(hashes, algorithm, text_of(digest));
}

std::optional<IndexLink> link_to(const Url& page, std::string_view reference) {
  std::optional<Url> url = page.resolve(reference);
  if (!url) return std::nullopt;
  return IndexLink{*url,
                   percent_decoded(file_name(before(url->path, "?"))),
                   {},
                   hashes_in_fragment(after(reference, "#"))};
}

std::vector<IndexLink> links_of_html(std::string_view text, Url page) {
  std::vector<IndexLink> links;
  while (!(text = after(text, "<")).empty()) {
    if (text.starts_with("!--")) {
      text = after(text, "-->");
      continue;
    }
    const std::string tag = lower(take_until(text, "<> \t\r\n"));
    if (tag != "a" && tag != "base") continue;
    HtmlAttributes attributes = take_attributes(text);
    std::optional<IndexLink> link = link_to(page, attributes["href"]);
    if (link && tag == "base") page = link->url;
    if (!link || tag == "base") continue;
    link->requires_python = attributes["data-requires-python"];
    link->is_yanked = attributes.contains("data-yanked");
    link->upload_time = parse_timestamp(attributes["data-upload-time"]);
    for (const char* key : {"data-dist-info-metadata", "data-core-metadata"}) {
      if (!attributes.contains(key)) continue;
      link->has_metadata = attributes[key] != "false";
      link->metadata_hashes = hashes_in_fragment(attributes[key]);
    }
    links.push_back(std::move(*link));
  }
  return links;
}

std::optional<std::vector<IndexLink>> links_of_json(std::string_view text, const Url& page) {
  const Json document = parse_json(text);
  const std::string version = text_of(member(member(document, "meta"), "api-version"));
  if (!member(document, "files").is_array() || !is_one_of(before(version, "."), {"", "1"}))
    return std::nullopt;
  const auto is_set = [](const Json& value) {
    return value.is_boolean() ? value.get<bool>() : !value.is_null();
  };
  std::vector<IndexLink> links;
  for (const Json& file : member(document, "files")) {
    std::optional<IndexLink> link = link_to(page, text_of(member(file, "url")));
    if (!link) continue;
    if (file.contains("filename")) link->file_name = text_of(member(file, "filename"));
    add_hashes_of_json(link->hashes, member(file, "hashes"));
    if (const Json& size = member(file, "size"); size.is_number_unsigned() && size.get<uint64_t>() > 0)
      link->size = size.get<uint64_t>();
    link->requires_python = text_of(member(file, "requires-python"));
    link->is_yanked = is_set(member(file, "yanked"));
    link->upload_time = parse_timestamp(text_of(member(file, "upload-time")));
    const Json& metadata =
        member(file, file.contains("core-metadata") ? "core-metadata" : "dist-info-metadata");
    link->has_metadata = is_set(metadata);
    add_hashes_of_json(link->metadata_hashes, metadata);
    links.push_back(std::move(*link));
  }
  return links;
}

}  // namespace

std::optional<std::vector<IndexLink>> parse_index_page(std::string_view text, const Url& address) {
  if (trim(text).starts_with('{')) return links_of_json(text, address);
  return links_of_html(text, address);
}

}  // namespace stackmend
