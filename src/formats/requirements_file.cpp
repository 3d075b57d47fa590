// As pip's manual has it, in "Requirements File Format".
#include "formats/requirements_file.h"

#include <utility>

#include "base/format.h"
#include "base/hash.h"
#include "base/path.h"
#include "formats/url.h"
#include "formats/wheel_tags.h"

namespace stackmend {
namespace {

using LineKind = RequirementsLine::Kind;

struct FileOption {
  std::string_view name;
  std::string_view letter;
  bool takes_value = true;
  bool is_of_a_requirement = false;
};

constexpr FileOption k_file_options[] = {{"--requirement", "-r"},
                                         {"--constraint", "-c"},
                                         {"--editable", "-e"},
                                         {"--index-url", "-i"},
                                         {"--extra-index-url", ""},
                                         {"--find-links", "-f"},
                                         {"--no-binary", ""},
                                         {"--only-binary", ""},
                                         {"--trusted-host", ""},
                                         {"--use-feature", ""},
                                         {"--all-releases", ""},
                                         {"--only-final", ""},
                                         {"--no-index", "", false},
                                         {"--prefer-binary", "", false},
                                         {"--require-hashes", "", false},
                                         {"--pre", "", false},
                                         {"--hash", "", true, true},
                                         {"--config-settings", "-C", true, true},
                                         {"--global-option", "", true, true},
                                         {"--install-option", "", true, true}};

// Any start of a long name that only one option has will do.
const FileOption* file_option_named(std::string_view name) {
  if (name == "--pypi-url") name = "--index-url";
  std::vector<const FileOption*> alike;
  for (const FileOption& option : k_file_options) {
    if (name == option.name || name == option.letter) return &option;
    if (name.size() > 2 && option.name.starts_with(name)) alike.push_back(&option);
  }
  return alike.size() == 1 ? alike.front() : nullptr;
}

// A `#` starts a comment only at the start of a word: URLs hold it too.
std::string_view without_comment(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (i == 0 || is_space(line[i - 1]))) return trim(line.substr(0, i));
  }
  return trim(line);
}

// One that is unset or empty stays as it is written.
std::string with_variables(std::string_view line, const std::map<std::string, std::string>& variables) {
  std::string filled;
  while (contains(line, "${")) {
    filled += before(line, "${");
    line = after(line, "${");
    const std::string name(line.substr(0, line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")));
    const auto found = variables.find(name);
    const bool is_set =
        line.substr(name.size()).starts_with('}') && found != variables.end() && !found->second.empty();
    filled += is_set ? found->second : "${";
    if (is_set) line.remove_prefix(name.size() + 1);
  }
  return filled.append(line);
}

// As a shell splits them, but that the backslashes of a Windows path stay. Nothing for an open quote.
std::optional<Strings> option_words(std::string_view text) {
  Strings words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote == 0 && is_space(text[i])) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (text[i] == '\\' && quote == 0 && i + 1 < text.size() && contains(" \"'\\", text.substr(i + 1, 1))) {
      words.back() += text[++i];
    } else if (quote == 0 && (text[i] == '"' || text[i] == '\'')) {
      quote = text[i];
    } else if (quote != 0 && text[i] == quote) {
      quote = 0;
    } else {
      words.back() += text[i];
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

bool is_path_or_url(std::string_view text) {
  const std::string_view start = trim(text.substr(0, text.find_first_of("@;[")));
  if (start.starts_with('.') || start.find_first_of("/\\:") != std::string_view::npos) return true;
  return !contains(text, "@") &&
         std::ranges::any_of(
             std::initializer_list<std::string_view>{".whl", ".tar.gz", ".tgz", ".tar.bz2", ".zip"},
             [&](std::string_view ending) { return start.ends_with(ending); });
}

Requirement requirement_at(std::string_view text) {
  const std::string_view separator = contains(text, "://") ? "; " : ";";
  const std::string_view location = trim(before(text, separator));
  Requirement requirement;
  const std::string_view fragment = after(location, "#");
  if (const auto egg = parse_requirement(before(after(fragment, "egg="), "&"))) {
    requirement.name = egg->name;
    requirement.extras = egg->extras;
  } else if (const auto wheel =
                 parse_wheel_name(percent_decoded(file_name(before(before(location, "#"), "["))))) {
    requirement.name = wheel->name;
  }
  requirement.url = location;
  requirement.marker = trim(after(text, separator));
  return requirement;
}

RequirementsLine invalid_line(std::string why) {
  return {.kind = LineKind::invalid, .value = std::move(why)};
}

bool is_file_hash(std::string_view text) {
  return is_hash_algorithm(before(text, ":")) && !after(text, ":").empty();
}

std::vector<RequirementsLine> statements_of(std::string_view line) {
  size_t start = 0;
  while (start < line.size() && !(line[start] == '-' && (start == 0 || is_space(line[start - 1])))) ++start;
  RequirementsLine wanted{.value = std::string(trim(line.substr(0, start)))};
  const std::optional<Strings> words = option_words(line.substr(start));
  if (!words) return {invalid_line("a quote is not closed")};
  std::vector<RequirementsLine> options;
  for (auto word = words->begin(); word != words->end(); ++word) {
    // pip passes over a word that is not an option, such as the marker of an editable.
    if (!word->starts_with('-')) continue;
    const bool is_long = word->starts_with("--");
    const std::string name(is_long ? before(*word, "=") : std::string_view(*word).substr(0, 2));
    const FileOption* option = file_option_named(name);
    if (option == nullptr) return {invalid_line(compose("{} is not an option of a requirements file", name))};
    std::string value = word->substr(std::min(name.size() + (is_long ? 1 : 0), word->size()));
    if (option->takes_value && *word == name) {
      if (++word == words->end()) return {invalid_line(name + " lacks its value")};
      value = *word;
    }
    if (option->name == "--editable") {
      wanted.value = value;
      wanted.is_editable = true;
    } else if (option->name == "--hash") {
      if (!is_file_hash(value))
        return {invalid_line("--hash takes an algorithm and a digest, as in sha256:...")};
      wanted.hashes.push_back(lower(value));
    } else if (option->is_of_a_requirement) {
      wanted.has_own_options = true;
    } else {
      options.push_back({.kind = LineKind::option, .option = std::string(option->name), .value = value});
    }
  }
  // Beside a requirement, pip ignores the options of the whole file.
  if (wanted.value.empty()) return options;
  const bool is_named = contains(wanted.value, "@") && !is_path_or_url(wanted.value);
  const std::optional<Requirement> requirement =
      is_path_or_url(wanted.value) || (wanted.is_editable && !is_named) ? requirement_at(wanted.value)
                                                                        : parse_requirement(wanted.value);
  if (!requirement)
    return {invalid_line(compose("`{}` is not a requirement", shown_without_credentials(wanted.value)))};
  wanted.requirement = *requirement;
  return {wanted};
}

}  // namespace

std::vector<RequirementsLine> parse_requirements_file(std::string_view text,
                                                      const std::map<std::string, std::string>& variables) {
  std::vector<RequirementsLine> found;
  const std::string clean =
      replace_all(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"), "\u00a0", " ");
  const std::vector<std::string_view> lines = split_lines(clean);
  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t number = i + 1;
    std::string joined(lines[i]);
    // A line that is all comment is not continued, and ends one that is.
    for (bool is_comment = trim(joined).starts_with('#'); !is_comment && joined.ends_with('\\');) {
      joined.pop_back();
      if (++i == lines.size()) break;
      is_comment = trim(lines[i]).starts_with('#');
      if (!is_comment) joined += lines[i];
    }
    const std::string_view written = without_comment(joined);
    const std::string filled = with_variables(written, variables);
    const bool may_be_secret = filled != written && contains(without_credentials(written), "${");
    for (RequirementsLine& statement : statements_of(filled)) {
      if (statement.kind == LineKind::invalid && may_be_secret)
        statement.value = "the line is not valid once its environment variables are filled in";
      statement.number = number;
      statement.has_variables = contains(written, "${");
      statement.may_be_secret = may_be_secret;
      found.push_back(std::move(statement));
    }
  }
  return found;
}

}  // namespace stackmend
