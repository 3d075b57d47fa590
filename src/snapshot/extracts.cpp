#include "snapshot/extracts.h"

#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/package_metadata.h"
#include "formats/python/effects.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

// Digests are only compared, and whole ones would be half of a packed snapshot.
constexpr size_t k_digest_kept = 5;

std::string compact_json(const nlohmann::json& document) {
  return document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string metadata_extract(std::string_view text) {
  const CoreMetadata metadata = parse_core_metadata(text);
  std::string kept = compose("Name: {}\nVersion: {}\nRequires-Python: {}\n", metadata.name, metadata.version,
                             metadata.requires_python);
  for (const std::string& requirement : metadata.requirements)
    kept += compose("Requires-Dist: {}\n", requirement);
  return kept;
}

std::string record_extract(std::string_view text) {
  std::string kept;
  kept.reserve(text.size() / 2);
  for (const std::string_view line : split_lines(text)) {
    if (line.ends_with(".pyc,,") || line.ends_with(".pyc")) continue;
    const size_t size = line.rfind(',');
    const size_t digest = line.rfind(",sha256=", size);
    if (digest == std::string_view::npos || digest == size) {
      kept += line;
    } else {
      kept.append(line.substr(0, digest + 1))
          .append(line.substr(0, size).substr(digest + 8, k_digest_kept))
          .append(line.substr(size));
    }
    kept += '\n';
  }
  return kept;
}

std::string conda_record_extract(std::string_view text) {
  const std::optional<CondaRecord> record = parse_conda_record(text);
  if (!record) return "";
  nlohmann::json document = {{"name", record->name},
                             {"version", record->version},
                             {"build", record->build},
                             {"depends", record->depends},
                             {"constrains", record->constrains}};
  for (const CondaRecord::File& row : record->files) {
    document["files"].push_back(row.path);
    nlohmann::json entry = {
        {"_path", row.path}, {"path_type", "hardlink"}, {"sha256", row.digest.substr(0, 2 * k_digest_kept)}};
    if (row.size) entry["size_in_bytes"] = *row.size;
    document["paths_data"]["paths"].push_back(std::move(entry));
  }
  return compact_json(document);
}

std::string direct_url_extract(std::string_view text) {
  const std::string project = parse_editable_project(text);
  if (project.empty()) return "";
  return compact_json(
      {{"dir_info", {{"editable", true}}}, {"url", "file://" + replace_all(project, "%", "%25")}});
}

std::string kernel_extract(std::string_view text) {
  return compact_json({{"argv", Strings{parse_kernel_interpreter(text), "-m", "ipykernel"}}});
}

// Of a line of code: what it imports, and if it changes sys.path, the strings that name directories.
std::string startup_code_extract(std::string_view line,
                                 const std::function<bool(std::string_view)>& is_directory) {
  const python::SyntaxTree tree = python::parse(line);
  const bool edits_path = python::edits_sys_path(tree);
  std::string kept = "import sys";
  for (std::vector<const python::Node*> waiting = {tree.root}; !waiting.empty();) {
    const python::Node& node = *waiting.back();
    waiting.pop_back();
    for (const python::Node* later : {node.next, node.first}) {
      if (later != nullptr) waiting.push_back(later);
    }
    if (node.kind == python::NodeKind::alias)
      kept += compose("; import {}", node.text == "*" ? "sys" : node.text);
    const bool is_string = node.kind == python::NodeKind::string && edits_path;
    if (is_string && is_directory(python::string_contents(node.text)))
      kept += compose("; sys.path.append({})", node.text);
  }
  return kept;
}

std::string pth_extract(std::string_view text, std::string_view site, const FileView& files) {
  const auto is_directory = [&](std::string_view name) {
    return name.starts_with('/') || files.status(join_path(site, name)).kind != FileKind::absent;
  };
  std::string kept;
  for (const std::string_view line : split_lines(text)) {
    const bool is_code = line.starts_with("import ") || line.starts_with("import\t");
    if (!line.starts_with('#'))
      kept.append(is_code ? startup_code_extract(line, is_directory) : std::string(line)) += '\n';
  }
  return kept;
}

std::string editable_finder_extract(std::string_view source) {
  const size_t start = source.starts_with("MAPPING") ? 0 : source.find("\nMAPPING");
  if (start == std::string_view::npos) return "";
  const std::string_view rest = source.substr(start);
  return std::string(before(rest, "}\n")) + (contains(rest, "}\n") ? "}\n" : "");
}

std::string matching_lines(std::string_view text, const Table& rule) {
  const Strings& patterns = rule.list("lines");
  std::string kept;
  for (const std::string_view line : split_lines(text)) {
    const std::string plain = lower(trim(line));
    if (std::ranges::any_of(patterns, [&](const std::string& each) { return matches_glob(each, plain); }))
      kept.append(rule.flag("is_code") ? line : before(line, "#")) += '\n';
  }
  return kept;
}

using Extractor = std::string (*)(std::string_view);

Extractor extractor_for(std::string_view path) {
  const std::string_view name = file_name(path);
  if (is_one_of(name, {"METADATA", "PKG-INFO"}) || name.ends_with("-info") || name == "EGG-INFO")
    return metadata_extract;
  if (is_one_of(name, {"RECORD", "installed-files.txt"})) return record_extract;
  if (name == "direct_url.json") return direct_url_extract;
  if (name == "kernel.json") return kernel_extract;
  if (name.ends_with(".json") && parent_path(path).ends_with("/conda-meta")) return conda_record_extract;
  return name.starts_with("__editable__") ? editable_finder_extract : nullptr;
}

}  // namespace

std::optional<std::string> extract_of(std::string_view path, std::string_view bytes, const FileView& files) {
  if (path.ends_with(".pth")) return pth_extract(decode_text(std::string(bytes)), parent_path(path), files);
  if (const Extractor extract = extractor_for(path)) return extract(decode_text(std::string(bytes)));
  static const std::vector<Table>& allowed = embedded_table("snapshot.toml").rows("extract");
  for (const Table& row : allowed) {
    if (std::ranges::any_of(row.list("endings"),
                            [&](const std::string& each) { return path.ends_with(each); }))
      return matching_lines(decode_text(std::string(bytes)), row);
  }
  return std::nullopt;
}

}  // namespace stackmend
