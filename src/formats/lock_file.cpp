#include "formats/lock_file.h"

#include "base/path.h"
#include "formats/json_values.h"
#include "formats/requirement.h"

namespace stackmend {
namespace {

using LockFields = std::map<std::string_view, std::string_view>;

LockedPackage locked_from_fields(LockFields& fields, size_t line) {
  LockedPackage package{std::string(fields["name"]), std::string(fields["version"]), line};
  package.is_condas = fields.contains("conda") || fields["kind"] == "conda" || fields["manager"] == "conda";
  // pixi leaves out what the file's name says: name-version-build.conda.
  const std::string_view archive = file_name(fields["conda"]);
  const std::string_view release = archive.substr(0, archive.rfind('-'));
  if (const size_t dash = release.rfind('-'); dash != std::string_view::npos && package.name.empty()) {
    package.name = release.substr(0, dash);
    package.version = release.substr(dash + 1);
  }
  const std::string_view location = fields["pypi"];
  const bool is_from_index = location.empty() || location.starts_with("http");
  if (!is_from_index) package.url = location.starts_with("direct+") ? after(location, "+") : location;
  package.is_editable = fields["editable"] == "true";
  return package;
}

}  // namespace

std::optional<std::vector<LockedPackage>> parse_pipfile_lock(std::string_view json) {
  const Json document = parse_json(json);
  if (!document.is_object()) return std::nullopt;
  std::map<std::string, std::string> indexes;
  for (const Json& source : member(member(document, "_meta"), "sources"))
    indexes[text_of(member(source, "name"))] = text_of(member(source, "url"));
  std::vector<LockedPackage> packages;
  for (const auto& [category, entries] : document.items()) {
    if (category == "_meta" || !entries.is_object()) continue;
    for (const auto& [name, entry] : entries.items()) {
      const std::string_view above = before(json, "\"" + name + "\": {");
      LockedPackage package{
          .name = name,
          .version = replace_all(text_of(member(entry, "version")), "=", ""),
          .line = above.size() == json.size() ? 0 : static_cast<size_t>(std::ranges::count(above, '\n')) + 1,
          .marker = text_of(member(entry, "markers")),
          .index = indexes[text_of(member(entry, "index"))],
          .url = text_of(member(entry, "file")) + text_of(member(entry, "path")),
          .is_editable = member(entry, "editable") == true};
      for (const Json& hash : member(entry, "hashes")) package.hashes.push_back(text_of(hash));
      if (const std::string git = text_of(member(entry, "git")); !git.empty())
        package.url = with_subdirectory(repository_url("git", git, text_of(member(entry, "ref"))),
                                        text_of(member(entry, "subdirectory")));
      packages.push_back(std::move(package));
    }
  }
  return packages;
}

std::vector<LockedPackage> parse_conda_lock(std::string_view yaml) {
  std::vector<std::pair<size_t, LockFields>> entries;
  bool is_in_list = false;
  size_t number = 0;
  for (const std::string_view line : split_lines(yaml)) {
    ++number;
    if (!line.empty() && is_letter(line[0])) is_in_list = is_one_of(trim(line), {"packages:", "package:"});
    if (is_in_list && line.starts_with("- ")) entries.emplace_back(number, LockFields());
    const bool is_field =
        line.size() > 2 && (line.starts_with("- ") || line.starts_with("  ")) && is_letter(line[2]);
    if (!is_in_list || !is_field || entries.empty()) continue;
    std::string_view value = trim(after(line, ":"));
    if (value.size() > 1 && (value[0] == '\'' || value[0] == '"')) value = value.substr(1, value.size() - 2);
    entries.back().second[before(line.substr(2), ":")] = value;
  }
  std::vector<LockedPackage> packages;
  for (auto& [line, fields] : entries) {
    if (LockedPackage package = locked_from_fields(fields, line); !package.name.empty())
      packages.push_back(std::move(package));
  }
  return packages;
}

}  // namespace stackmend
