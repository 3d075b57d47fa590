// pip's order is that of its manual's "Configuration" page: the global files, the user's, the environment's,
// PIP_CONFIG_FILE, then variables; and in each, [install] over [global].
#include "probe/rules/pip_settings.h"

#include "base/path.h"
#include "formats/ini.h"
#include "formats/zip.h"

namespace stackmend {
namespace {

struct PipOption {
  std::string value;
  Rule where;
};

using PipOptions = std::map<std::string, PipOption>;

Strings pip_config_files(const Machine& machine, const PythonEnvironment* environment) {
  if (is_one_of(lower(machine.variable("PIP_CONFIG_FILE")), {"/dev/null", "nul"})) return {};
  const std::string named = path_variable(machine, "PIP_CONFIG_FILE");
  Strings files;
  for (const std::string& directory : shared_config_directories(machine))
    files.push_back(join_path(directory, "pip/pip.conf"));
  files.insert(files.end(), {"/etc/pip.conf", "/Library/Application Support/pip/pip.conf",
                             program_data_directory(machine) + "/pip/pip.ini"});
  if (named.empty() || !machine.files.is_file(named)) {
    const std::string home = machine.variable("HOME");
    files.insert(files.end(), {home + "/.pip/pip.conf", user_config_directory(machine) + "/pip/pip.conf",
                               home + "/Library/Application Support/pip/pip.conf",
                               path_variable(machine, "USERPROFILE") + "/pip/pip.ini",
                               path_variable(machine, "APPDATA") + "/pip/pip.ini"});
  }
  if (environment != nullptr) {
    for (const char* name : {"pip.conf", "pip.ini"})
      files.push_back(join_path(environment->interpreter.prefix, name));
  }
  if (!named.empty()) files.push_back(named);
  return files;
}

size_t line_of_option(std::string_view text, std::string_view section, std::string_view name) {
  size_t number = 0;
  bool is_in_section = false;
  for (std::string_view line : split_lines(text)) {
    ++number;
    line = trim(line);
    if (line.starts_with('[')) is_in_section = before(line.substr(1), "]") == section;
    if (is_in_section && lower(trim(line.substr(0, line.find_first_of("=:")))) == name) return number;
  }
  return 0;
}

PipOptions read_pip_options(const Machine& machine, const PythonEnvironment* environment) {
  PipOptions options;
  const auto set = [&](std::string_view name, const std::string& value, Rule where) {
    std::string key = replace_all(lower(name.substr(name.starts_with("--") ? 2 : 0)), "_", "-");
    if (key == "default-timeout") key = "timeout";
    if (key == "pypi-url") key = "index-url";
    where.statement = "sets " + key;
    if (!value.empty()) options[key] = {value, std::move(where)};
  };
  const Strings paths = pip_config_files(machine, environment);
  for (const char* section : {"global", "install"}) {
    for (const std::string& path : paths) {
      const std::string text = machine.files.read_text(path).value_or("");
      IniFile file = parse_ini(text);
      for (const auto& [name, value] : file[section])
        set(name, value, {path, line_of_option(text, section, name)});
    }
  }
  for (const auto& [name, value] : machine.variables) {
    if (name.starts_with("PIP_")) set(after(name, "_"), value, {name});
  }
  return options;
}

PipOption take_option(PipOptions& options, const std::string& name) {
  auto entry = options.extract(name);
  return entry ? std::move(entry.mapped()) : PipOption();
}

void take_places(PipOptions& options, SetupDraft& draft) {
  const Machine& machine = draft.machine;
  const auto take = [&](const char* name) { return take_option(options, name).value; };
  const auto located = [&](std::string_view text) {
    return absolute_location(machine, machine.working_directory, text);
  };
  IndexSettings& settings = draft.indexes;
  draft.main_index = located(trim(take("index-url")));
  draft.uses_no_index = is_switched_on(take("no-index"));
  for (const std::string& word : words_of_setting(take("extra-index-url")))
    settings.indexes.push_back(located(word));
  for (const std::string& word : words_of_setting(take("find-links")))
    settings.find_links.push_back(located(word));
  settings.trusted_hosts = words_of_setting(lower(take("trusted-host")));
  settings.proxy = take("proxy");
  settings.certificates = located(take("cert"));
  if (settings.certificates.empty()) settings.certificates = path_variable(machine, "REQUESTS_CA_BUNDLE");
  settings.client_certificate = located(take("client-cert"));
  if (const std::optional<long long> seconds = parse_number(before(take("timeout"), ".")))
    settings.timeout_seconds = static_cast<int>(std::clamp(*seconds, 1LL, 3600LL));
  if (const std::optional<long long> retries = parse_number(take("retries")))
    settings.retries = static_cast<int>(std::clamp(*retries, 0LL, 20LL));
}

void take_limits(PipOptions& options, SetupDraft& draft) {
  const PipOption constraints = take_option(options, "constraint");
  for (const std::string& file : words_of_setting(constraints.value))
    draft.add_constraint_file(file, constraints.where);
  std::vector<std::pair<PipOption, FormatRule::Allowed>> formats = {
      {take_option(options, "no-binary"), FormatRule::Allowed::sources},
      {take_option(options, "only-binary"), FormatRule::Allowed::wheels}};
  // The names of one are exceptions to the other's `:all:`.
  if (contains(formats[1].first.value, InstallRules::k_all_packages)) std::swap(formats[0], formats[1]);
  for (const auto& [option, allowed] : formats) draft.add_formats(option.value, {allowed, option.where});
  if (const PipOption hashes = take_option(options, "require-hashes"); is_switched_on(hashes.value))
    draft.rules.require_hashes = hashes.where;
  if (const PipOption date = take_option(options, "uploaded-prior-to"); !date.value.empty())
    draft.indexes.cutoff = draft.cutoff_from("uploaded-prior-to", date.value, date.where, false);
}

// The build runs in another directory.
std::string for_a_build(const Machine& machine, const std::string& name, const std::string& value) {
  Strings words = words_of_setting(value);
  for (std::string& word : words) {
    if (name.ends_with("constraint")) word = absolute_location(machine, machine.working_directory, word);
  }
  return join(words, " ");
}

}  // namespace

void read_pip_settings(SetupDraft& draft) {
  PipOptions options = read_pip_options(draft.machine, draft.request.environment);
  const Strings& for_builds = installer_facts().section("pip").list("for_builds");
  for (const auto& [name, option] : options) {
    if (includes(for_builds, name))
      draft.indexes.build.pip_options[name] = for_a_build(draft.machine, name, option.value);
  }
  take_places(options, draft);
  take_limits(options, draft);
  for (const auto& [name, option] : options) {
    if (!includes(for_builds, name)) draft.note_unfollowed("pip", name, option.where);
  }
}

// It stands in pip's source, which a distribution may patch.
std::string pips_own_index(const FileView& files, const PythonEnvironment* environment) {
  const std::string module = "pip/_internal/models/index.py";
  Strings patterns;
  if (environment != nullptr) {
    for (const PathEntry& entry : environment->search_path) {
      if (entry.origin != PathEntry::Origin::working_directory)
        patterns.push_back(join_path(entry.directory, module));
    }
    patterns.push_back(environment->interpreter.standard_library + "/ensurepip/_bundled/pip-*.whl");
  }
  patterns.insert(patterns.end(),
                  {"/usr/share/python*-wheels/pip-*.whl", "/usr/lib/python3*/*-packages/" + module,
                   "/usr/local/lib/python3*/*-packages/" + module});
  for (const std::string& pattern : patterns) {
    for (const std::string& path : files.glob(pattern)) {
      std::string source = path.ends_with(".py") ? files.read(path).value_or("") : "";
      try {
        if (const std::optional<MappedFile> wheel = path.ends_with(".whl") ? files.map(path) : std::nullopt) {
          const ZipArchive archive(std::make_shared<MappedSource>(*wheel), path);
          if (const ZipMember* member = archive.find(module)) source = archive.read(*member);
        }
      } catch (const ArchiveError&) {
        continue;
      }
      const std::string_view rest = after(after(source, "\nPyPI = "), "https://");
      if (!rest.empty())
        return join_path("https://" + std::string(rest.substr(0, rest.find_first_of("\"'"))), "simple/");
    }
  }
  return "";
}

std::string user_config_directory(const Machine& machine) {
  const std::string chosen = machine.variable("XDG_CONFIG_HOME");
  return chosen.empty() ? machine.variable("HOME") + "/.config" : chosen;
}

Strings shared_config_directories(const Machine& machine) {
  const std::string chosen = machine.variable("XDG_CONFIG_DIRS");
  Strings directories;
  for (const std::string_view directory : split(chosen.empty() ? "/etc/xdg" : std::string_view(chosen), ':'))
    directories.emplace_back(directory);
  return directories;
}

std::string program_data_directory(const Machine& machine) {
  for (const char* name : {"PROGRAMDATA", "ProgramData"}) {
    if (!machine.variable(name).empty()) return path_variable(machine, name);
  }
  return absolute_location(machine, "/", "C:/ProgramData");
}

}  // namespace stackmend
