// pip's order is that of its manual's "Configuration" page: the global files, the user's, the environment's,
// PIP_CONFIG_FILE, then variables; and in each, [install] over [global].
#include "probe/index/index_settings.h"

#include <utility>

#include "base/path.h"
#include "formats/ini.h"
#include "formats/zip.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

using PipOptions = std::map<std::string, std::string>;

Strings words_in(std::string_view text) {
  Strings words;
  for (const std::string_view word : split_words(text)) words.emplace_back(word);
  return words;
}

bool is_switched_on(std::string_view text) {
  return is_one_of(lower(text), {"1", "true", "yes", "on", "y", "t"});
}

std::string user_config_folder(const Machine& machine) {
  const std::string chosen = machine.variable("XDG_CONFIG_HOME");
  return chosen.empty() ? machine.variable("HOME") + "/.config" : chosen;
}

Strings pip_config_files(const Machine& machine, const PythonEnvironment* environment) {
  const std::string named = machine.variable("PIP_CONFIG_FILE");
  if (is_one_of(named, {"/dev/null", "nul"})) return {};
  const std::string named_path = join_path(machine.working_folder, named);
  const std::string shared = machine.variable("XDG_CONFIG_DIRS");
  Strings files;
  for (const std::string_view folder : split(shared.empty() ? "/etc/xdg" : std::string_view(shared), ':'))
    files.push_back(join_path(folder, "pip/pip.conf"));
  files.insert(files.end(), {"/etc/pip.conf", "/Library/Application Support/pip/pip.conf"});
  if (named.empty() || !machine.files.is_file(named_path)) {
    const std::string home = machine.variable("HOME");
    files.insert(files.end(), {home + "/.pip/pip.conf", user_config_folder(machine) + "/pip/pip.conf",
                               home + "/Library/Application Support/pip/pip.conf",
                               machine.variable("APPDATA") + "/pip/pip.ini"});
  }
  if (environment != nullptr) {
    for (const char* name : {"pip.conf", "pip.ini"})
      files.push_back(join_path(environment->interpreter.prefix, name));
  }
  if (!named.empty()) files.push_back(named_path);
  return files;
}

PipOptions read_pip_options(const Machine& machine, const PythonEnvironment* environment) {
  PipOptions options;
  const auto set = [&](std::string_view name, const std::string& value) {
    const std::string key = replace_all(lower(name.substr(name.starts_with("--") ? 2 : 0)), "_", "-");
    if (!value.empty())
      options[key == "default-timeout" ? "timeout" : key == "pypi-url" ? "index-url" : key] = value;
  };
  std::vector<IniFile> files;
  for (const std::string& path : pip_config_files(machine, environment))
    files.push_back(parse_ini(machine.files.read_text(path).value_or("")));
  for (const char* section : {"global", "install"}) {
    for (IniFile& file : files) {
      for (const auto& [name, value] : file[section]) set(name, value);
    }
  }
  for (const auto& [name, value] : machine.variables) {
    if (name.starts_with("PIP_")) set(after(name, "_"), value);
  }
  return options;
}

// The index that pip uses where none is configured stands in its source, which a distribution may patch.
std::string pips_own_index(const FileView& files, const PythonEnvironment* environment) {
  const std::string module = "pip/_internal/models/index.py";
  Strings patterns;
  if (environment != nullptr) {
    for (const PathEntry& entry : environment->search_path) {
      if (entry.origin != PathEntry::Origin::working_folder)
        patterns.push_back(join_path(entry.folder, module));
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

// The places that uv is told of. They replace pip's, of which uv knows nothing.
struct UvPlaces {
  std::string main;
  Strings others;  // the first to be asked first
  Strings find_links;
  bool offline = false;

  void add(const Table& table) {
    if (table.has("index-url")) main = table.text("index-url");
    Strings own = table.list("extra-index-url");
    for (const Table& index : table.rows("index")) {
      if (index.flag("default")) main = index.text("url");
      if (!index.flag("default") && !index.flag("explicit")) own.push_back(index.text("url"));
    }
    others.insert(others.begin(), own.begin(), own.end());
    for (const std::string& place : table.list("find-links")) find_links.push_back(place);
    offline |= table.flag("offline") || table.flag("no-index");
    for (const Table& inner : table.rows("pip")) add(inner);
  }
};

UvPlaces read_uv_places(const Machine& machine, const PythonEnvironment& environment) {
  const std::string project(parent_path(environment.interpreter.prefix));
  Strings files = {"/etc/uv/uv.toml", user_config_folder(machine) + "/uv/uv.toml",
                   project + (machine.files.is_file(project + "/uv.toml") ? "/uv.toml" : "/pyproject.toml")};
  if (const std::string named = machine.variable("UV_CONFIG_FILE"); !named.empty())
    files = {join_path(machine.working_folder, named)};
  UvPlaces places;
  for (const std::string& path : is_switched_on(machine.variable("UV_NO_CONFIG")) ? Strings() : files) {
    const Table table = parse_table(machine.files.read_text(path).value_or(""), path);
    if (!path.ends_with("/pyproject.toml")) places.add(table);
    for (const Table& tools : table.rows("tool")) {
      for (const Table& own : tools.rows("uv")) places.add(own);
    }
  }
  for (const char* name : {"UV_INDEX_URL", "UV_DEFAULT_INDEX"}) {
    if (!machine.variable(name).empty()) places.main = machine.variable(name);
  }
  Table variables;
  for (const std::string& index :
       words_in(machine.variable("UV_INDEX") + " " + machine.variable("UV_EXTRA_INDEX_URL"))) {
    const bool is_named = contains(before(index, "://"), "=");
    variables.values["extra-index-url"].emplace_back(is_named ? after(index, "=") : index);
  }
  variables.values["find-links"] = words_in(replace_all(machine.variable("UV_FIND_LINKS"), ",", " "));
  places.add(variables);
  places.offline |= is_switched_on(machine.variable("UV_OFFLINE"));
  return places;
}

std::string absolute_location(const Machine& machine, const std::string& location) {
  if (location.empty() || contains(location, "://")) return location;
  if (location.starts_with("~/")) return machine.variable("HOME") + location.substr(1);
  return join_path(machine.working_folder, location);
}

}  // namespace

IndexSettings read_index_settings(const Machine& machine, const PythonEnvironment* environment) {
  PipOptions pip = read_pip_options(machine, environment);
  IndexSettings settings{
      .indexes = words_in(pip["extra-index-url"]),
      .find_links = words_in(pip["find-links"]),
      .trusted_hosts = words_in(lower(pip["trusted-host"])),
      .proxy = pip["proxy"],
      .certificates = pip["cert"].empty() ? machine.variable("REQUESTS_CA_BUNDLE") : pip["cert"],
      .client_certificate = pip["client-cert"]};
  if (const std::optional<long long> seconds = parse_number(before(pip["timeout"], ".")))
    settings.timeout_seconds = static_cast<int>(std::clamp(*seconds, 1LL, 3600LL));
  if (const std::optional<long long> retries = parse_number(pip["retries"]))
    settings.retries = static_cast<int>(std::clamp(*retries, 0LL, 20LL));
  std::string main(trim(pip["index-url"]));
  bool has_index = !is_switched_on(pip["no-index"]);
  if (environment != nullptr && environment->made_by_uv) {
    const UvPlaces uv = read_uv_places(machine, *environment);
    if (!uv.main.empty()) main = uv.main;
    if (!uv.others.empty()) settings.indexes = uv.others;
    settings.first_index_wins = !uv.others.empty();
    settings.find_links.insert(settings.find_links.end(), uv.find_links.begin(), uv.find_links.end());
    has_index &= !uv.offline;
  }
  if (main.empty() && has_index) main = pips_own_index(machine.files, environment);
  if (!main.empty()) settings.indexes.push_back(main);
  if (!has_index) settings.logins = std::exchange(settings.indexes, {});
  for (Strings* locations : {&settings.indexes, &settings.find_links}) {
    for (std::string& location : *locations) location = absolute_location(machine, location);
  }
  for (std::string* file : {&settings.certificates, &settings.client_certificate})
    *file = absolute_location(machine, *file);
  return settings;
}

}  // namespace stackmend
