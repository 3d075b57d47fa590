#include "repair/conda_answers.h"

#include "base/url_mask.h"
#include "formats/json_values.h"
#include "repair/tool_run.h"

namespace stackmend {
namespace {

// A plug-in may print a line ahead of the document.
Json answer_in(std::string_view text) {
  const size_t start = text.starts_with('{') ? 0 : text.find("\n{");
  return start == std::string_view::npos ? Json() : parse_json(text.substr(start));
}

std::string text_at(const Json& object, const char* key) { return text_of(member(object, key)); }

ReleaseFile file_of(const Json& record) {
  ReleaseFile file{.kind = ReleaseFile::Kind::conda,
                   .name = text_at(record, "name"),
                   .version = text_at(record, "version"),
                   .build = text_at(record, record.contains("build") ? "build" : "build_string"),
                   .url = without_secrets(text_at(record, "url"))};
  if (const std::string digest = text_at(record, "sha256"); !digest.empty()) file.hashes["sha256"] = digest;
  file.file_name = file.url.substr(file.url.rfind('/') + 1);
  if (member(record, "size").is_number_unsigned()) file.size = record["size"].get<uint64_t>();
  return file;
}

// Names and versions go into match specs and paths.
bool is_plain_record(const ReleaseFile& file) {
  const auto is_plain = [](const std::string& word) {
    return !word.empty() && word[0] != '-' && word[0] != '.' &&
           std::all_of(word.begin(), word.end(), [](char c) {
             return is_word_character(c) || contains(".-+!", {&c, 1});
           });
  };
  return is_plain(file.name) && is_plain(file.version) && is_plain(file.build);
}

std::vector<ReleaseFile> files_in(const Json& records) {
  std::vector<ReleaseFile> files;
  for (const Json& record : records) files.push_back(file_of(record));
  std::erase_if(files, [](const ReleaseFile& each) { return !is_plain_record(each); });
  return files;
}

const ReleaseFile* file_named(const std::vector<ReleaseFile>& files, const std::string& name) {
  const auto found =
      std::find_if(files.begin(), files.end(), [&](const auto& each) { return each.name == name; });
  return found == files.end() ? nullptr : &*found;
}

bool says_there_is_none(const Json& answer) {
  const std::string exception = text_at(answer, "exception_name");
  return answer.contains("solver_problems") || contains(exception, "Unsatisfiable") ||
         contains(exception, "NotFound") || exception == "SpecsConfigurationConflictError";
}

std::string complaint_in(const Json& answer) {
  std::string complaint = text_at(answer, "message");
  for (const Json& entry : member(answer, "log_history")) {
    if (is_one_of(text_at(entry, "level"), {"error", "critical"}))
      complaint += text_at(entry, "message") + "\n";
  }
  return mask_urls(trim(complaint));
}

}  // namespace

std::optional<ReleaseFile> parse_conda_origin(std::string_view json) {
  const auto without_file_lists = [](int depth, Json::parse_event_t event, Json& value) {
    return depth != 1 || event != Json::parse_event_t::key || (value != "files" && value != "paths_data");
  };
  const ReleaseFile file = file_of(Json::parse(json, without_file_lists, false));
  return is_plain_record(file) ? std::optional(file) : std::nullopt;
}

std::optional<std::vector<ReleaseFile>> parse_conda_search(std::string_view json, const std::string& name) {
  const Json answer = answer_in(json);
  const Json& result = member(answer, "result");
  if (!result.is_object() && !member(answer, name.c_str()).is_array() && !says_there_is_none(answer))
    return std::nullopt;
  std::vector<ReleaseFile> files =
      files_in(result.is_object() ? member(result, "pkgs") : member(answer, name.c_str()));
  std::erase_if(files, [&](const ReleaseFile& each) { return each.name != name; });
  return files;
}

CondaSolution parse_conda_solution(std::string_view json) {
  const Json answer = answer_in(json);
  if (member(answer, "success") != true) {
    return {says_there_is_none(answer) ? CondaSolution::Outcome::unsolvable : CondaSolution::Outcome::failed,
            {},
            complaint_in(answer)};
  }
  const Json& actions = member(answer, "actions");
  const std::vector<ReleaseFile> coming = files_in(member(actions, "LINK"));
  const std::vector<ReleaseFile> going = files_in(member(actions, "UNLINK"));
  const std::vector<ReleaseFile> fetched = files_in(member(actions, "FETCH"));
  CondaSolution solution{CondaSolution::Outcome::solved};
  for (const ReleaseFile& file : going) {
    if (file_named(coming, file.name) == nullptr)
      solution.changes.push_back(
          {.kind = PackageChange::Kind::remove, .name = file.name, .old_version = file.version});
  }
  for (const ReleaseFile& file : coming) {
    const ReleaseFile* old = file_named(going, file.name);
    const ReleaseFile* download = file_named(fetched, file.name);
    const bool is_the_same = old != nullptr && old->version == file.version && old->build == file.build;
    PackageChange change{.kind = old == nullptr ? PackageChange::Kind::add
                                 : is_the_same  ? PackageChange::Kind::reinstall
                                                : PackageChange::Kind::replace,
                         .name = file.name,
                         .old_version = old != nullptr ? old->version : "",
                         .file = download != nullptr ? *download : file};
    if (download == nullptr) change.file.size = 0;  // it is in conda's cache
    solution.changes.push_back(std::move(change));
  }
  return solution;
}

std::vector<CondaPath> parse_conda_paths(std::string_view json) {
  const Json document = parse_json(json);
  std::vector<CondaPath> paths;
  for (const Json& entry : member(document, "paths"))
    paths.push_back({text_at(entry, "_path"), !text_at(entry, "prefix_placeholder").empty()});
  return paths;
}

Strings parse_conda_caches(std::string_view json) {
  const Json answer = answer_in(json);
  Strings directories;
  for (const char* key : {"pkgs_dirs", "package cache"}) {
    for (const Json& directory : member(answer, key)) {
      if (directory.is_string()) directories.push_back(directory.get<std::string>());
    }
  }
  return directories;
}

}  // namespace stackmend
