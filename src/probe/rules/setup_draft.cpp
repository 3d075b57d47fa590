#include "probe/rules/setup_draft.h"

#include <chrono>

#include "base/error.h"
#include "base/format.h"
#include "base/url_mask.h"
#include "formats/conda_spec.h"
#include "formats/timestamp.h"
#include "formats/url.h"

namespace stackmend {
namespace {

// The `git` of git+ssh://git@host is no secret, and the host wants it. Empty if the login is in doubt.
std::string without_secret_login(const std::string& url) {
  const Login login = find_login(url);
  if (login.is_doubtful) return "";
  const bool is_ssh_user =
      contains(before(url, "://"), "ssh") && !contains(url.substr(login.start, login.length), ":");
  return is_ssh_user ? url : without_credentials(url);
}

}  // namespace

const Table& installer_facts() { return embedded_table("installers.toml"); }

bool is_switched_on(std::string_view text) {
  return is_one_of(lower(trim(text)), {"1", "true", "yes", "on", "y", "t"});
}

Strings words_of_setting(std::string_view text) {
  Strings words;
  for (const std::string_view word : split_words(text)) words.emplace_back(word);
  return words;
}

std::string path_variable(const Machine& machine, const std::string& name) {
  return absolute_location(machine, machine.working_directory, machine.variable(name));
}

bool is_same_index(std::string_view first, std::string_view second) {
  const auto plain = [](std::string_view address) {
    return without_credentials(address.substr(0, address.find_last_not_of('/') + 1));
  };
  return plain(first) == plain(second);
}

bool is_gone(const FileView& files, std::string_view url) {
  return url.starts_with("file://") &&
         files.status(percent_decoded(before(after(url, "://"), "#"))).kind == FileKind::absent;
}

SetupDraft::SetupDraft(const Machine& examined, const SetupRequest& asked)
    : machine(examined), request(asked) {
  if (request.environment == nullptr) return;
  for (const Package& package : request.environment->packages) {
    if (!package.superseded) m_installed[{normal_package_name(package.key), package.kind}] = &package;
  }
}

const Package* SetupDraft::installed(const std::string& key, Package::Kind kind) const {
  const auto found = m_installed.find({key, kind});
  return found == m_installed.end() ? nullptr : found->second;
}

void SetupDraft::guard(const std::string& file, UnreadSetting::Reader reader,
                       const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    const auto is_same = [&](const UnreadSetting& each) { return each.rule.file == file; };
    if (std::ranges::none_of(rules.unread, is_same))
      rules.unread.push_back({{file, 0, compose("cannot be followed ({})", error.what())}, reader});
  }
}

Table SetupDraft::read_toml(const std::string& path) const {
  const std::optional<std::string> text = machine.files.read_text(path);
  if (!text && machine.files.is_file(path)) throw InputError("it cannot be read");
  return parse_table_with_lines(text.value_or(""), path);
}

void SetupDraft::note_unfollowed(std::string_view tool, const std::string& name, Rule where) {
  const Table& facts = installer_facts();
  const auto is_choosing = [&](std::string_view word) {
    return includes(facts.list("choosing_words"), word);
  };
  const auto names_it = [&](const std::string& pattern) { return matches_glob(pattern, name); };
  if (std::ranges::none_of(split(name, '-'), is_choosing) ||
      std::ranges::any_of(facts.section(tool).list("harmless"), names_it))
    return;
  where.statement = compose("sets {}'s {}, which stackmend cannot follow", tool, name);
  rules.unread.push_back({std::move(where)});
}

void SetupDraft::note_invalid(const std::string& name, const std::string& value, Rule where) {
  where.statement =
      compose("sets {} to `{}`, which stackmend cannot follow", name, shown_without_credentials(value));
  rules.unread.push_back({std::move(where)});
}

void SetupDraft::add_pin(Pin pin) {
  const Package* package = installed(pin.key, pin.is_condas ? Package::Kind::conda : Package::Kind::python);
  if (package != nullptr && pin.kind != Pin::Kind::constraint) {
    pin.is_stale =
        (pin.is_condas ? meets_conda_bound : meets_specifier)(package->version, pin.specifier) == false;
  }
  rules.pins.push_back(std::move(pin));
}

void SetupDraft::add_direct_source(const std::string& key, const std::string& url, DirectSource source) {
  // An installer takes a local path only without a scheme or as a file: URL.
  const bool is_path = url.starts_with('/');
  const std::string shown = without_secret_login(url);
  source.url = is_path && !source.is_editable ? file_url(url) : shown;
  source.rule.statement =
      compose("{} {} {} {}", source.is_declared ? "takes" : "says that", key,
              source.is_declared ? "from" : "came from", shown.empty() ? "a URL or a directory" : shown);
  rules.direct_sources.emplace(key, std::move(source));
}

void SetupDraft::add_declaration(const Declaration& line, Pin::Kind kind, const std::string& base) {
  const Requirement& wanted = line.requirement;
  if (wanted.name.empty() || !applies(wanted.marker)) return;
  if (!wanted.url.empty()) {
    // `pip freeze` writes the directory in which conda's build was made.
    const bool is_leftover = wanted.url.starts_with("file:///") && !contains(wanted.url, "$") &&
                             installed(wanted.key()) != nullptr && is_gone(machine.files, wanted.url);
    if (is_leftover) return;
    const bool is_unusable = line.may_be_secret || contains(without_credentials(wanted.url), "${");
    const bool is_location = !wanted.url.starts_with("file:") || contains(wanted.url, "://");
    const std::string url =
        absolute_location(machine, base, is_location ? wanted.url : after(wanted.url, ":"));
    add_direct_source(wanted.key(), is_unusable ? "" : url,
                      {.is_editable = line.is_editable, .rule = line.rule("")});
  } else if (!meets_specifier("1", wanted.specifier).has_value()) {
    rules.unread.push_back(
        {line.rule(compose("has the version bound `{}`, which is not valid", wanted.specifier)),
         UnreadSetting::Reader::nobody,
         {wanted.key()}});
  } else if (!wanted.specifier.empty()) {
    add_pin({kind, wanted.key(), wanted.specifier, line.hashes,
             line.rule("pins " + wanted.name + wanted.specifier)});
  }
}

void SetupDraft::note_remote_files(const RequirementSet& set) {
  for (const Declaration& line : set.remote_files) {
    rules.unread.push_back({line.rule("includes a file by its URL, which stackmend does not fetch"),
                            UnreadSetting::Reader::nobody});
  }
}

void SetupDraft::add_constraint_file(const std::string& location, const Rule& setting) {
  const std::optional<Url> url = Url::parse(location);
  if (url && url->scheme != "file") {
    rules.unread.push_back(
        {{setting.file, setting.line, "names a file by its URL, which stackmend does not fetch"}});
    return;
  }
  guard(setting.place(), UnreadSetting::Reader::installer, [&] {
    const std::string path = url ? percent_decoded(url->path) : location;
    const RequirementSet set =
        read_requirement_set(machine, absolute_location(machine, machine.working_directory, path));
    for (const Declaration& line : set.requirements)
      add_declaration(line, Pin::Kind::constraint, machine.working_directory);
    note_remote_files(set);
    constraint_options.insert(constraint_options.end(), set.options.begin(), set.options.end());
  });
}

void SetupDraft::add_formats(std::string_view names, const FormatRule& rule) {
  for (const std::string& name : words_of_setting(replace_all(names, ",", " "))) {
    if (name == ":none:") {
      std::erase_if(rules.formats, [&](const auto& each) { return each.second.allowed == rule.allowed; });
      continue;
    }
    if (name == InstallRules::k_all_packages) rules.formats.clear();
    rules.formats[normal_package_name(name)] = rule;
  }
}

std::optional<UploadCutoff> SetupDraft::cutoff_from(const std::string& name, const std::string& value,
                                                    Rule where, bool includes_day) {
  using namespace std::chrono;
  std::optional<int64_t> time = parse_timestamp(value);
  if (time && includes_day && !contains(value, ":")) time = *parse_timestamp(value + "T23:59:59") + 1;
  if (const std::optional<int64_t> age = parse_duration(value))
    time = duration_cast<seconds>(system_clock::now().time_since_epoch()).count() - *age;
  if (!time && value != "false") {
    note_invalid(name, value, std::move(where));
    return std::nullopt;
  }
  where.statement = compose("sets {} to {}", name, value);
  if (time && !rules.upload_cutoff) rules.upload_cutoff = where;
  return UploadCutoff{time, std::move(where)};
}

}  // namespace stackmend
