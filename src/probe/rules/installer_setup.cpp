#include "probe/rules/installer_setup.h"

#include <utility>

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/package_metadata.h"
#include "formats/url.h"
#include "probe/rules/lock_files.h"
#include "probe/rules/pip_settings.h"
#include "probe/rules/project_record.h"
#include "probe/rules/uv_settings.h"

namespace stackmend {
namespace {

bool is_filled_by_uv(const SetupRequest& request) {
  const PythonEnvironment* environment = request.environment;
  const auto is_uvs = [](const Package& package) { return package.installer == "uv"; };
  return request.uses_uv || (environment != nullptr &&
                             (environment->made_by_uv || std::ranges::any_of(environment->packages, is_uvs)));
}

// uv does not read pip's configuration. Where only pip is told of an index, that is still where the user's
// packages are.
void tell_uv_of_pips_places(SetupDraft& draft) {
  Strings& options = draft.rules.commands.for_uv;
  const auto add = [&](const char* option, const std::string& place) {
    if (!place.empty()) options.insert(options.end(), {option, without_credentials(place)});
  };
  for (const std::string& place : draft.indexes.find_links) add("--find-links", place);
  if (draft.uses_no_index) {
    options.emplace_back("--no-index");
    return;
  }
  add("--index-url", draft.main_index);
  for (const std::string& index : draft.indexes.indexes) add("--extra-index-url", index);
}

void follow_option(SetupDraft& draft, const Declaration& line, bool by_uv) {
  const std::string place = absolute_location(draft.machine, draft.machine.working_directory, line.value);
  const Rule rule = line.rule("sets " + line.option);
  IndexSettings& settings = draft.indexes;
  if (line.option == "--index-url") {
    settings.logins.push_back(std::exchange(draft.main_index, place));
    draft.lacks_main_index = false;
  }
  if (line.option == "--extra-index-url") add_once(settings.indexes, place);
  if (line.option == "--extra-index-url" && by_uv && !draft.rules.commands.uv_joins_indexes)
    settings.strategy = IndexSettings::Strategy::first_index;
  if (line.option == "--find-links") add_once(settings.find_links, place);
  if (line.option == "--no-index") draft.uses_no_index = true;
  if (line.option == "--trusted-host") settings.trusted_hosts.push_back(lower(line.value));
  if (line.option == "--require-hashes") draft.rules.require_hashes = rule;
  if (line.option == "--only-binary") draft.add_formats(line.value, {FormatRule::Allowed::wheels, rule});
  if (line.option == "--no-binary") draft.add_formats(line.value, {FormatRule::Allowed::sources, rule});
}

// A command that names packages does not read the project's files, so it has to repeat their options.
void repeat_option(CommandOptions& commands, const Declaration& line) {
  if (!is_one_of(line.option, {"--index-url", "--extra-index-url", "--find-links", "--no-index",
                               "--only-binary", "--no-binary"}))
    return;
  if (line.may_be_secret || contains(without_credentials(line.value), "${")) {
    commands.secret_index = line.rule("names an index through an environment variable");
    return;
  }
  for (Strings* options : {&commands.for_pip, &commands.for_uv}) {
    const auto earlier = std::ranges::find(*options, line.option);
    if (line.option == "--index-url" && earlier != options->end()) options->erase(earlier, earlier + 2);
    const bool is_repeated =
        includes(*options, line.value.empty() ? line.option : without_credentials(line.value));
    if (is_repeated) continue;
    options->push_back(line.option);
    if (!line.value.empty()) options->push_back(without_credentials(line.value));
  }
}

void offer_to_commands(SetupDraft& draft, const RequirementSet& set, size_t first_pin) {
  const std::vector<Pin> pins(draft.rules.pins.begin() + static_cast<std::ptrdiff_t>(first_pin),
                              draft.rules.pins.end());
  // With a pin that is not met, the installer would change more than the command asks for.
  if (set.path.empty() || pins.empty() || std::ranges::any_of(pins, &Pin::is_stale)) return;
  const auto suits = [](const Declaration& line) {
    return !line.is_editable && line.requirement.extras.empty() && line.requirement.url.empty();
  };
  PinFile file{.path = set.path, .suits_as_constraints = std::ranges::all_of(set.requirements, suits)};
  for (const Pin& pin : pins) {
    if (!pin.hashes.empty()) file.hashed.push_back(pin.key);
  }
  draft.rules.commands.pin_files.push_back(std::move(file));
}

void add_project(SetupDraft& draft, const Project& project, bool by_uv) {
  for (const UnreadSetting& setting : project.unread) {
    const auto is_same = [&](const UnreadSetting& each) { return each.rule.file == setting.rule.file; };
    if (std::ranges::none_of(draft.rules.unread, is_same)) draft.rules.unread.push_back(setting);
  }
  // The files on the command line say for themselves what a command needs.
  const bool shapes_commands = draft.request.named.empty();
  for (const RequirementSet& set : project.declarations) {
    const size_t first_pin = draft.rules.pins.size();
    for (const Declaration& line : set.requirements)
      draft.add_declaration(line, Pin::Kind::requirement, project.directory);
    draft.note_remote_files(set);
    if (!shapes_commands) continue;
    for (const Declaration& line : set.options) {
      follow_option(draft, line, by_uv);
      repeat_option(draft.rules.commands, line);
    }
    offer_to_commands(draft, set, first_pin);
  }
}

// Poetry, PDM and Pipenv have indexes of their own, in an order of their own. Their lock files tell where the
// locked packages come from.
void note_other_tools_indexes(SetupDraft& draft, const Project& project, const std::string& public_index) {
  const auto note = [&](const Table& holder, const std::string& file) {
    for (const Table& source : holder.rows("source")) {
      const std::string& url = source.text("url");
      if (url.empty() || is_same_index(url, public_index)) continue;
      draft.rules.unread.push_back(
          {.rule = {file, source.line, "adds an index that stackmend does not ask; name it with --index-url"},
           .reader = UnreadSetting::Reader::nobody,
           .spares_locked = true});
      return;
    }
  };
  for (const auto& [directory, manifest] : project.manifests) {
    for (const char* tool : {"poetry", "pdm"})
      note(manifest.section("tool").section(tool), join_path(directory, "pyproject.toml"));
  }
  const std::string pipfile = join_path(project.directory, "Pipfile");
  draft.guard(pipfile, UnreadSetting::Reader::nobody, [&] { note(draft.read_toml(pipfile), pipfile); });
}

void add_origins_of_packages(SetupDraft& draft) {
  if (draft.request.environment == nullptr) return;
  const std::vector<Package>& packages = draft.request.environment->packages;
  const auto is_wheel = [](const Package& each) {
    return each.kind == Package::Kind::python && !each.superseded;
  };
  for (const Package& package : packages) {
    // conda's builds are made from a directory, and say so.
    if (!is_wheel(package) || is_one_of(package.installer, {"conda", "system"}) ||
        !package.record.ends_with(".dist-info"))
      continue;
    const std::string path = package.record + "/direct_url.json";
    const std::optional<std::string> text = draft.machine.files.read_text(path);
    if (!text) continue;
    const DirectUrl origin = parse_direct_url(*text);
    draft.add_direct_source(
        package.key, origin.is_editable ? package.editable_project : origin.url,
        {.is_editable = origin.is_editable, .is_declared = false, .hashes = origin.hashes, .rule = {path}});
    // As in an image whose wheels were deleted after they were installed.
    DirectSource& source = draft.rules.direct_sources.at(package.key);
    if (!source.is_declared && answer_book_of(draft.machine.files) == nullptr &&
        is_gone(draft.machine.files, source.url))
      source.url.clear();
  }
  for (const Package& user : packages) {
    for (const std::string& line : is_wheel(user) ? user.requirements : Strings()) {
      const std::optional<Requirement> need = contains(line, "@") ? parse_requirement(line) : std::nullopt;
      if (!need || need->url.empty()) continue;
      // What an extra would bring matters only until the user has installed that name.
      const bool may_be_wanted = contains(need->marker, "extra") && draft.installed(need->key()) == nullptr;
      if (draft.applies(need->marker) || may_be_wanted)
        draft.add_direct_source(need->key(), need->url, {.rule = {user.label()}});
    }
  }
}

void read_settings(SetupDraft& draft) {
  const SetupRequest& request = draft.request;
  const bool by_uv = is_filled_by_uv(request);
  const std::optional<Project> project = find_project(draft);
  read_pip_settings(draft);
  const bool has_uv_places = read_uv_settings(draft, project ? &*project : nullptr, by_uv);
  if (!has_uv_places) tell_uv_of_pips_places(draft);
  draft.rules.commands.needs_uv = has_uv_places;
  for (const Declaration& line : draft.constraint_options) follow_option(draft, line, by_uv);
  for (const RequirementSet& set : request.named) {
    for (const Declaration& line : set.requirements) {
      if (line.is_constraint || !line.hashes.empty())
        draft.add_declaration(line, Pin::Kind::constraint, draft.machine.working_directory);
    }
    for (const Declaration& line : set.options) follow_option(draft, line, by_uv);
  }
  const std::string public_index = pips_own_index(draft.machine.files, request.environment);
  if (project) {
    add_project(draft, *project, by_uv);
    draft.rules.project = record_of(draft, *project);
    read_lock_files(draft, project->directory, public_index);
    if (!request.has_named_index) note_other_tools_indexes(draft, *project, public_index);
  }
  read_conda_pins(draft);
  if (draft.main_index.empty() && !draft.lacks_main_index) draft.main_index = public_index;
}

}  // namespace

InstallerSetup read_installer_setup(const Machine& machine, const SetupRequest& request) {
  SetupDraft draft(machine, request);
  // A snapshot holds no settings and no files of the project: they may have passwords.
  if (answer_book_of(machine.files) == nullptr) read_settings(draft);
  add_origins_of_packages(draft);
  IndexSettings& settings = draft.indexes;
  if (!draft.main_index.empty()) {
    std::erase(settings.indexes, draft.main_index);
    settings.indexes.push_back(draft.main_index);
  }
  settings.logins.insert(settings.logins.end(), settings.indexes.begin(), settings.indexes.end());
  if (draft.uses_no_index) {
    settings.indexes.clear();
    settings.locked_indexes.clear();
    for (auto& [key, address] : settings.tied_indexes) address.clear();
  }
  return {std::move(draft.indexes), std::move(draft.rules)};
}

}  // namespace stackmend
