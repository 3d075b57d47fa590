#include "probe/rules/lock_files.h"

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/conda_spec.h"
#include "formats/lock_file.h"
#include "formats/url.h"

namespace stackmend {
namespace {

// uv writes `hash`, Poetry and PDM the same in `files`, and PEP 751 a table `hashes`.
Strings hashes_of_entry(const Table& entry) {
  Strings hashes;
  for (const char* kind : {"sdist", "wheels", "files"}) {
    for (const Table& file : entry.rows(kind)) {
      if (file.has("hash")) hashes.push_back(lower(file.text("hash")));
      const Table& named = file.section("hashes");
      for (const auto& [algorithm, digests] : named.values)
        hashes.push_back(algorithm + ":" + lower(named.text(algorithm)));
    }
  }
  return hashes;
}

void read_source_of_entry(const Table& entry, LockedPackage& package) {
  const Table& source = entry.section("source");
  const Table& repository = entry.section("vcs");
  const std::string& poetry_kind = source.text("type");
  package.index =
      poetry_kind == "legacy" ? source.text("url") : source.text("registry") + entry.text("index");
  package.is_editable = source.has("editable") || entry.flag("develop") || entry.flag("editable") ||
                        entry.section("directory").flag("editable");
  if (const std::string& git = source.text("git"); !git.empty()) {
    const std::string subdirectory = percent_decoded(before(after(before(git, "#"), "subdirectory="), "&"));
    package.url = with_subdirectory(repository_url("git", before(before(git, "#"), "?"), after(git, "#")),
                                    subdirectory);
  } else if (poetry_kind == "git") {
    package.url =
        with_subdirectory(repository_url("git", source.text("url"), source.text("resolved_reference")),
                          source.text("subdirectory"));
  } else if (entry.has("git")) {
    package.url = with_subdirectory(repository_url("git", entry.text("git"), entry.text("revision")),
                                    entry.text("subdirectory"));
  } else if (entry.has("vcs")) {
    package.url = with_subdirectory(
        repository_url(repository.text("type"), repository.text("url"), repository.text("commit-id")),
        repository.text("subdirectory"));
  } else if (package.index.empty()) {
    for (const Table* table : {&source, &entry, &entry.section("directory"), &entry.section("archive")}) {
      for (const char* key : {"url", "path", "directory", "editable", "virtual"}) {
        const bool is_flag = table != &source && std::string_view(key) == "editable";
        if (package.url.empty() && !is_flag) package.url = table->text(key);
      }
    }
  }
}

std::vector<LockedPackage> packages_of_toml_lock(const Table& lock) {
  std::vector<LockedPackage> packages;
  for (const char* list : {"package", "packages"}) {
    for (const Table& entry : lock.rows(list)) {
      LockedPackage package{entry.text("name"), entry.text("version"), entry.line_of("version"),
                            entry.text("marker") + entry.text("markers"), hashes_of_entry(entry)};
      if (const Strings& forks = entry.list("resolution-markers"); !forks.empty())
        package.marker = "(" + join(forks, ") or (") + ")";
      read_source_of_entry(entry, package);
      packages.push_back(std::move(package));
    }
  }
  return packages;
}

// A lock file may hold several releases of a package, for other platforms or extras. Null if it is not
// known which one is this environment's.
const LockedPackage* entry_for_environment(const SetupDraft& draft, std::vector<const LockedPackage*> entries,
                                           const Package* installed) {
  for (const LockedPackage* entry : entries) {
    if (installed != nullptr && entry->version == installed->version) return entry;
  }
  // An `extra` in a lock's marker is the project's, and any of those may be installed.
  std::erase_if(entries, [&](const LockedPackage* each) {
    return !contains(each->marker, "extra") && !draft.applies(each->marker);
  });
  const bool is_one = std::ranges::all_of(
      entries, [&](const LockedPackage* each) { return each->version == entries.front()->version; });
  return is_one && !entries.empty() ? entries.front() : nullptr;
}

void tie_to_locked_index(SetupDraft& draft, const std::string& key, const std::string& index, Rule rule) {
  const auto is_it = [&](const std::string& each) { return is_same_index(each, index); };
  const bool is_configured = is_it(draft.main_index) || std::ranges::any_of(draft.indexes.indexes, is_it) ||
                             std::ranges::any_of(draft.indexes.find_links, is_it);
  if (is_configured || draft.request.has_named_index || draft.rules.tied_indexes.contains(key)) return;
  const bool is_flat = !contains(index, "://") && !draft.machine.files.is_directory(join_path(index, key));
  draft.indexes.locked_indexes[key] = index;
  draft.indexes.traits[index].is_flat |= is_flat;
  rule.statement = compose("takes {} from {}", key, shown_without_credentials(index));
  draft.rules.tied_indexes[key] = {without_credentials(index), "", is_flat, std::move(rule)};
}

void add_lock(SetupDraft& draft, const std::string& path, const std::string& public_index) {
  const std::vector<LockedPackage> packages = packages_of_lock(draft.machine.files, path);
  std::map<std::pair<std::string, bool>, std::vector<const LockedPackage*>> by_name;
  for (const LockedPackage& package : packages)
    by_name[{normal_package_name(package.name), package.is_condas}].push_back(&package);
  for (const auto& [name, entries] : by_name) {
    const auto& [key, is_condas] = name;
    const LockedPackage* entry = entry_for_environment(
        draft, entries, draft.installed(key, is_condas ? Package::Kind::conda : Package::Kind::python));
    if (entry == nullptr) continue;
    const Rule rule{path, entry->line, compose("locks {} at {}", key, entry->version)};
    const auto located = [&](const std::string& place) {
      return absolute_location(draft.machine, parent_path(path), place);
    };
    if (!entry->url.empty()) {
      draft.add_direct_source(key, located(entry->url), {.is_editable = entry->is_editable, .rule = rule});
      continue;
    }
    if (!entry->version.empty())
      draft.add_pin({Pin::Kind::lock, key, "==" + entry->version, entry->hashes, rule, is_condas});
    if (!entry->index.empty() && !is_same_index(entry->index, public_index) && !contains(entry->index, "$"))
      tie_to_locked_index(draft, key, located(entry->index), rule);
  }
}

}  // namespace

std::vector<LockedPackage> packages_of_lock(const FileView& files, const std::string& path) {
  const std::string_view name = file_name(path);
  const std::optional<std::string> text = files.read_text(path);
  if (!text) throw InputError("it cannot be read");
  if (is_one_of(name, {"pixi.lock", "conda-lock.yml"})) return parse_conda_lock(*text);
  if (name != "Pipfile.lock") return packages_of_toml_lock(parse_table_with_lines(*text, path));
  std::optional<std::vector<LockedPackage>> packages = parse_pipfile_lock(*text);
  if (!packages) throw InputError("it is not valid JSON");
  return std::move(*packages);
}

void read_lock_files(SetupDraft& draft, const std::string& directory, const std::string& public_index) {
  for (const std::string& name : installer_facts().section("project").list("lock_files")) {
    const std::string path = join_path(directory, name);
    if (!draft.machine.files.is_file(path)) continue;
    if (draft.rules.lock_file.empty()) draft.rules.lock_file = name;
    draft.guard(path, UnreadSetting::Reader::nobody, [&] { add_lock(draft, path, public_index); });
  }
}

void read_conda_pins(SetupDraft& draft) {
  const PythonEnvironment* environment = draft.request.environment;
  if (environment == nullptr || environment->kind != PythonEnvironment::Kind::conda) return;
  const std::string path = environment->interpreter.prefix + "/conda-meta/pinned";
  const std::string text = draft.machine.files.read_text(path).value_or("");
  size_t number = 0;
  for (const std::string_view written : split_lines(text)) {
    ++number;
    const std::string_view line = trim(before(written, "#"));
    const std::string_view spec = contains(line, "::") ? after(line, "::") : line;
    const std::string name = parse_conda_spec(spec).name;
    std::string bound =
        parse_conda_spec(name + " " + replace_all(spec.substr(name.size()), "= ", "=")).version;
    // numpy=1.26 is numpy 1.26.*, and numpy=1.26.4=py311_0 names a build too.
    if (bound.starts_with('=') && !bound.starts_with("==")) {
      bound = std::string(before(bound.substr(1), "="));
      if (!bound.ends_with('*')) bound += ".*";
    }
    if (!bound.empty())
      draft.add_pin({Pin::Kind::constraint,
                     normal_package_name(name),
                     bound,
                     {},
                     {path, number, compose("pins {}", line)},
                     true});
  }
}

}  // namespace stackmend
