// The part of package_metadata.h that is JSON.
#include "formats/json_values.h"
#include "formats/package_metadata.h"
#include "formats/requirement.h"
#include "formats/url.h"

namespace stackmend {
namespace {

Strings texts_of(const Json& array) {
  Strings texts;
  for (const Json& element : array) texts.push_back(text_of(element));
  return texts;
}

}  // namespace

std::optional<CondaRecord> parse_conda_record(std::string_view json) {
  const Json document = parse_json(json);
  CondaRecord record{text_of(member(document, "name")), text_of(member(document, "version")),
                     text_of(member(document, "build")), texts_of(member(document, "depends")),
                     texts_of(member(document, "constrains"))};
  if (record.name.empty()) return std::nullopt;
  // `files` has the installed paths; `paths_data` may spell those of noarch packages as the archive does.
  std::unordered_map<std::string, const Json*> details;
  for (const Json& entry : member(member(document, "paths_data"), "paths")) {
    details[text_of(member(entry, "_path"))] = &entry;
  }
  for (std::string& path : texts_of(member(document, "files"))) {
    if (path.empty() || path.ends_with(".pyc")) continue;
    CondaRecord::File& row = record.files.emplace_back(CondaRecord::File{std::move(path)});
    const auto found = details.find(row.path);
    if (found == details.end()) continue;
    const Json& entry = *found->second;
    row.digest = text_of(member(entry, "sha256"));
    const Json& size = member(entry, "size_in_bytes");
    const std::string installed_digest = text_of(member(entry, "sha256_in_prefix"));
    const bool rewritten = entry.contains("prefix_placeholder") ||
                           text_of(member(entry, "path_type")) != "hardlink" ||
                           (!installed_digest.empty() && installed_digest != row.digest);
    if (size.is_number_unsigned() && !rewritten) row.size = size.get<uint64_t>();
  }
  return record;
}

std::string conda_record_for(std::string_view index_json, const Strings& files) {
  Json record = parse_json(index_json);
  if (!record.is_object()) return "";
  record["files"] = files;
  return record.dump(-1, ' ', false, Json::error_handler_t::replace);
}

DirectUrl parse_direct_url(std::string_view json) {
  const Json document = parse_json(json);
  DirectUrl origin{text_of(member(document, "url")),
                   member(member(document, "dir_info"), "editable") == true};
  if (origin.url.empty() || origin.is_editable) return origin;
  if (const Json& vcs = member(document, "vcs_info"); vcs.is_object()) {
    origin.url = repository_url(text_of(member(vcs, "vcs")), origin.url, text_of(member(vcs, "commit_id")));
  }
  origin.url = with_subdirectory(origin.url, text_of(member(document, "subdirectory")));
  const Json& archive = member(document, "archive_info");
  if (const std::string hash = text_of(member(archive, "hash")); !hash.empty())
    origin.hashes.push_back(replace_all(hash, "=", ":"));
  if (const std::string digest = text_of(member(member(archive, "hashes"), "sha256")); !digest.empty())
    add_once(origin.hashes, "sha256:" + digest);
  return origin;
}

std::string parse_editable_project(std::string_view json) {
  const DirectUrl origin = parse_direct_url(json);
  return origin.is_editable ? percent_decoded(after(origin.url, "file://")) : "";
}

std::string parse_kernel_interpreter(std::string_view json) {
  const Strings command = texts_of(member(parse_json(json), "argv"));
  const bool is_python =
      command.size() > 2 && (includes(command, "ipykernel_launcher") || includes(command, "ipykernel"));
  return is_python && contains(command[0], "python") ? command[0] : "";
}

}  // namespace stackmend
