#include "diagnose/path_variables.h"

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text_rows.h"
#include "formats/shell_profile.h"
#include "knowledge/locations.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

const Table& variable_facts() { return embedded_table("variables.toml"); }

bool is_search_path(std::string_view name) { return includes(variable_facts().list("search_paths"), name); }

bool holds_paths(std::string_view name) {
  return is_search_path(name) || includes(checked_root_variables(), name);
}

bool is_dead(const FileView& files, const std::string& path) {
  const FileKind kind = files.status(path).kind;
  return kind == FileKind::absent || kind == FileKind::broken_link;
}

// cuda-11.8 beside cuda-12.8, or lib beside lib64, is another directory and not a slip.
bool differ_only_in_digits(std::string_view left, std::string_view right) {
  const auto letters = [](std::string_view text) {
    std::string kept;
    std::copy_if(text.begin(), text.end(), std::back_inserter(kept), [](char c) { return !is_digit(c); });
    return kept;
  };
  return letters(left) == letters(right);
}

// "NAME" for `$NAME` or `${NAME...}` at the start of the text, and the length of all of it.
std::pair<std::string_view, size_t> variable_at(std::string_view text) {
  const bool braced = text.starts_with("${");
  size_t end = braced ? 2 : 1;
  while (end < text.size() && is_word_character(text[end])) ++end;
  const std::string_view name = text.substr(braced ? 2 : 1, end - (braced ? 2 : 1));
  if (!braced) return {name, end};
  return {text.substr(end).starts_with('}') ? name : "", std::min(end + 1, text.size())};
}

// `${PATH:+:$PATH}` adds the old value only if there is one.
std::string without_optional_parts(std::string value) {
  for (size_t start = 0; (start = value.find("${", start)) != std::string::npos;) {
    size_t end = start + 2;
    for (int depth = 1; end < value.size() && depth > 0; ++end)
      depth += (value[end] == '{') - (value[end] == '}');
    const std::string_view inside = std::string_view(value).substr(start, end - start);
    if (before(inside, ":+").find_first_of(":}") == std::string_view::npos) {
      value.replace(start, end - start, ":");
    } else {
      start = end;
    }
  }
  return value;
}

using Profile = std::optional<std::vector<ProfileStatement>>;

// A snapshot gets the statements about paths, and none of the others. After a first row, each has its line,
// its variable, its value and "guarded".
std::string profile_text(const Profile& profile) {
  if (!profile) return "";
  std::string rows;
  add_row(rows, {"profile"});
  for (const ProfileStatement& each : *profile) {
    const bool runs_command = contains(each.value, "$(") || contains(each.value, "`");
    if (!runs_command && (each.variable.empty() || holds_paths(each.variable)))
      add_row(rows, {each.line, each.variable, each.value, each.is_guarded ? "guarded" : ""});
  }
  return rows;
}

Profile profile_from_text(std::string_view text) {
  if (text.empty()) return std::nullopt;
  std::vector<ProfileStatement> statements;
  for (const TextRow& row : text_rows(after(text, "\n")))
    statements.push_back(
        {static_cast<size_t>(row.number(0)), "", row.text(1), row.text(2), row.marks(3, "guarded")});
  return statements;
}

class PathCheck {
 public:
  explicit PathCheck(const Machine& machine) : m_machine(machine) {}

  Causes run(Report& report) {
    size_t profiles = 0;
    for (const std::string& home : homes()) {
      m_known = {{"HOME", home}};
      for (const std::string& name : variable_facts().list("profiles"))
        profiles += check_profile(join_path(home, name), 0) ? 1 : 0;
    }
    // This process's variables describe this machine, not the one under --root.
    for (const auto& [name, value] : m_machine.variables) {
      if (m_machine.is_foreign || !holds_paths(name)) continue;
      for (const std::string_view entry : split(value, ':'))
        check_entry(name, std::string(entry), {.text = compose("{}={}", name, value)}, false);
    }
    report.examined.push_back(profiles == 0
                                  ? "the path variables"
                                  : "the path variables, and " + count_of(profiles, "shell start-up file"));
    return merge_by_key(std::move(m_causes));
  }

 private:
  Strings homes() const {
    const std::string own = m_machine.variable("HOME");
    if (!m_machine.is_foreign) return own.starts_with('/') ? Strings{own} : Strings();
    Strings found = {"/root"};
    for (const char* pattern : {"/home/*", "/Users/*"}) {
      for (const std::string& home : m_machine.files.glob(pattern)) found.push_back(home);
    }
    if (own.starts_with('/')) add_once(found, own);
    return found;
  }

  // Nothing where the text depends on a command, or on a variable that the profiles do not set.
  std::optional<std::string> expand(std::string_view text) const {
    std::string result = text == "~" || text.starts_with("~/") ? m_known.at("HOME") : "";
    text.remove_prefix(result.empty() ? 0 : 1);
    while (contains(text, "$")) {
      result += before(text, "$");
      text.remove_prefix(text.find('$'));
      const auto [name, length] = variable_at(text);
      const auto known = m_known.find(std::string(name));
      constexpr size_t k_longest_path = 4096;
      if (known == m_known.end() || result.size() > k_longest_path) return std::nullopt;
      result += known->second;
      text.remove_prefix(length);
    }
    result += text;
    if (result.find_first_of("`*({") != std::string::npos) return std::nullopt;
    return result;
  }

  // The same with an empty text for nothing. A snapshot keeps the outcome, and not the variables behind it.
  std::string expand_at(const Evidence& where, std::string_view text) const {
    if (!contains(text, "$")) return expand(text).value_or("");
    return ask_text(m_machine.files, where.path, {"path", compose("{} on line {}", text, where.line)},
                    [&] { return expand(text).value_or(""); });
  }

  Profile read_profile(const std::string& path) const {
    const auto read = [&] {
      const std::optional<std::string> text = m_machine.files.read_text(path);
      return text ? Profile(parse_shell_profile(*text)) : std::nullopt;
    };
    return ask(m_machine.files, path, {"statements"}, read, profile_text, profile_from_text);
  }

  bool check_profile(const std::string& path, int depth) {
    constexpr int k_deepest_source = 4;
    const Profile profile =
        includes(m_read, path) || depth > k_deepest_source ? std::nullopt : read_profile(path);
    if (!profile) return false;
    m_read.push_back(path);
    for (const ProfileStatement& statement : *profile) {
      const Evidence where{.path = path, .line = statement.line, .excerpt = statement.text};
      if (statement.variable.empty()) {
        const std::string file = expand_at(where, statement.value);
        check_entry("source", file, where, statement.is_guarded);
        // Scripts that installers keep elsewhere are not the user's to edit.
        if (parent_path(file) == m_known.at("HOME")) check_profile(file, depth + 1);
      } else {
        check_assignment(statement, where);
      }
    }
    return true;
  }

  void check_assignment(const ProfileStatement& statement, const Evidence& where) {
    const std::string& name = statement.variable;
    if (holds_paths(name)) {
      const std::string value = without_optional_parts(statement.value);
      for (const std::string_view entry : split(value, ':')) {
        if (contains(value, "$(") || contains(value, "`")) break;
        Evidence marked = where;
        marked.highlight = entry;
        if (entry.starts_with('$') && variable_at(entry).second == entry.size())
          check_extension(statement, variable_at(entry).first, marked);
        check_entry(name, expand_at(where, entry), marked, statement.is_guarded);
      }
    }
    if (name == "HOME" || is_search_path(name)) return;
    const std::optional<std::string> value = statement.is_guarded ? std::nullopt : expand(statement.value);
    if (value) {
      m_known[name] = *value;
    } else {
      m_known.erase(name);
    }
  }

  // `A=new:$B` throws away what A held, and is nearly always a copied line.
  void check_extension(const ProfileStatement& statement, std::string_view from, Evidence where) {
    const std::string& name = statement.variable;
    const bool is_slip = is_search_path(from) || !near_names(from, {name}).empty();
    if (!is_search_path(name) || from == name || !is_slip || !contains(statement.value, ":") ||
        contains_word(statement.value, name))
      return;
    where.text = "probably meant $" + name;
    add(Severity::warning, name, compose("{} is extended from ${}, probably meant ${}", name, from, name),
        where, compose("write ${} in place of ${}", name, from), where.highlight);
  }

  void check_entry(const std::string& name, const std::string& entry, Evidence where, bool is_guarded) {
    std::string meant;
    for (const std::string& tilde : variable_facts().list("tilde_lookalikes")) {
      if (entry.starts_with(tilde + "/")) meant = "~" + entry.substr(tilde.size());
    }
    // Only a shell expands `~`; one that reaches a variable stays a directory's name.
    const bool has_stray_tilde = where.path.empty() && entry.starts_with("~/") && name != "PATH";
    if (has_stray_tilde) meant = m_machine.variable("HOME") + entry.substr(1);
    if (meant.empty() && (!entry.starts_with('/') || is_guarded || !is_dead(m_machine.files, entry))) return;
    if (meant.empty()) meant = likely_spelling(m_machine, entry);
    // Most machines have a few dead directories on PATH, and they do no harm.
    if (meant.empty() && (name == "PATH" || name == "source")) return;

    const std::string what = name == "source" ? compose("{} reads {}", file_name(where.path), entry)
                                              : compose("{} names {}", name, entry);
    if (!where.path.empty()) where.text = meant.empty() ? "does not exist" : "probably meant " + meant;
    if (where.highlight.empty() && !where.path.empty()) where.highlight = entry;
    const bool matters = !meant.empty() || !is_search_path(name);
    add(matters ? Severity::warning : Severity::note, name == "source" ? entry : name,
        compose("{}, which does not exist{}", what, meant.empty() ? "" : "; probably meant " + meant), where,
        meant.empty() ? compose("remove {} from {}", entry, name)
                      : compose("write {} in place of {}", meant, entry),
        entry);
    if (where.path.empty() && !meant.empty()) {
      const std::string value = m_machine.variable(name);
      Strings entries;
      for (const std::string_view each : split(value, ':'))
        entries.emplace_back(each == entry ? meant : each);
      m_causes.back().finding.remedies[0].actions = {SetVariable{name, join(entries, ":")}};
    }
  }

  void add(Severity severity, const std::string& subject, std::string summary, Evidence where,
           const std::string& advice, const std::string& entry) {
    if (!where.path.empty()) {
      const auto line = [&] {
        return is_being_recorded(m_machine.files) ? mask_profile_line(where.excerpt, holds_paths)
                                                  : where.excerpt;
      };
      where.excerpt = ask_text(m_machine.files, where.path, {"line", std::to_string(where.line)}, line);
      where.masked_excerpt = mask_profile_line(where.excerpt, holds_paths);
    }
    const std::string place = where.path.empty() ? "" : compose(", in {} at line {}", where.path, where.line);
    m_causes.push_back({.finding = {.code = Code::env_path_invalid,
                                    .severity = severity,
                                    .subject = subject,
                                    .summary = std::move(summary),
                                    .evidence = {where},
                                    .remedies = {{advice + place}}},
                        .key = compose("path {} {}", subject, entry),
                        .rank = Rank::metadata});
  }

  const Machine& m_machine;
  std::map<std::string, std::string> m_known;
  Strings m_read;
  Causes m_causes;
};

}  // namespace

std::string likely_spelling(const Machine& machine, const std::string& path) {
  if (!path.starts_with('/') || !is_dead(machine.files, path)) return "";
  std::string directory = normal_path(path);
  while (directory.size() > 1 && is_dead(machine.files, std::string(parent_path(directory))))
    directory = parent_path(directory);
  const std::string rest = normal_path(path).substr(directory.size());
  const std::string_view name = file_name(directory);
  Strings names;
  for (const DirectoryEntry& entry :
       machine.files.list(std::string(parent_path(directory))).value_or(Listing())) {
    // bin, sbin and lib are each a letter apart, and all are meant.
    const bool is_standard_pair = is_one_of(name, {"bin", "sbin"}) && is_one_of(entry.name, {"bin", "sbin"});
    if (!differ_only_in_digits(name, entry.name) && !is_standard_pair) names.push_back(entry.name);
  }
  for (const std::string& near : near_names(name, names)) {
    std::string meant = join_path(parent_path(directory), near) + rest;
    if (!is_dead(machine.files, meant)) return meant;
  }
  return "";
}

Causes check_path_variables(const Machine& machine, Report& report) { return PathCheck(machine).run(report); }

}  // namespace stackmend
