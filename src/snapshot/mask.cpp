#include "snapshot/mask.h"

#include <array>
#include <cstring>
#include <functional>
#include <set>

#include "base/format.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "base/url_mask.h"
#include "snapshot/source_mask.h"

namespace stackmend {
namespace {

constexpr size_t k_nowhere = std::string::npos;

bool is_in_name(std::string_view text, size_t at) {
  return at < text.size() && (is_letter(text[at]) || is_digit(text[at]));
}

struct MaskedName {
  std::string name;  // in lower case, and matches in any
  std::string stand_in;
  size_t kept = 0;  // the length of a start that stays as it is spelt, such as "/home/"
};

void replace_name(std::string& text, const MaskedName& masked) {
  const std::string& name = masked.name;
  const std::string plain = lower(text);
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = plain.find(name, std::max(at, done))) != k_nowhere; ++at) {
    if ((is_in_name(name, 0) && is_in_name(plain, at - 1)) || is_in_name(plain, at + name.size())) continue;
    result.append(text, done, at + masked.kept - done).append(masked.stand_in);
    done = at + name.size();
  }
  if (done > 0) text = result.append(text, done);
}

// Tells in one pass whether a text has any of some words, in any case. Most of a snapshot has none.
class WordScreen {
 public:
  void add(std::string_view word) {
    m_words.push_back(lower(word));
    m_starts[start_at(m_words.back().c_str())] = true;
  }

  bool finds_any_in(const std::string& text) const {
    constexpr size_t k_run = 16;
    size_t at = 0;
    // One branch for a run of places, and one load for each.
    for (; at + k_run + sizeof(uint32_t) <= text.size(); at += k_run) {
      bool may_start = false;
#pragma GCC unroll 16
      for (size_t i = 0; i < k_run; ++i) may_start |= m_starts[start_at(&text[at + i])];
      if (may_start && starts_any_in(text, at, at + k_run)) return true;
    }
    return starts_any_in(text, at, text.size());
  }

 private:
  static constexpr int k_start_bits = 14;

  // A hash of three characters, without the bit that tells a letter's case. It reads one more, which may be
  // the zero after a string.
  static size_t start_at(const char* text) {
    uint32_t bytes = 0;
    std::memcpy(&bytes, text, sizeof bytes);
    return (bytes & 0xDFDFDF) * 0x9E3779B1 >> (32 - k_start_bits);
  }

  bool starts_any_in(const std::string& text, size_t at, size_t end) const {
    for (; at < end && at + 2 < text.size(); ++at) {
      if (m_starts[start_at(&text[at])] && is_word_at(text, at)) return true;
    }
    return false;
  }

  bool is_word_at(std::string_view text, size_t at) const {
    const auto is_same = [](char plain, char c) { return plain == (is_letter(c) ? c | ' ' : c); };
    return std::ranges::any_of(m_words, [&](const std::string& word) {
      return std::ranges::equal(word, text.substr(at, word.size()), is_same);
    });
  }

  Strings m_words;  // each of three characters or more
  std::array<bool, 1 << k_start_bits> m_starts{};
};

// Where the first of `stops` lies from `start` on, or else the end.
size_t end_of_part(std::string_view text, size_t start, std::string_view stops) {
  return std::min(text.find_first_of(stops, start), text.size());
}

// The quoted lines of source, each with what its findings say anyway.
class SourceQuotes {
 public:
  explicit SourceQuotes(const Report& report) {
    for (const Finding& finding : report.findings) {
      for (const Evidence& each : finding.evidence)
        m_published[{each.path, each.line}] +=
            compose("{} {} {} ", finding.subject, finding.summary, each.highlight);
    }
  }

  std::string masked(const std::string& path, size_t line, std::string_view text) const {
    // The toolkit's own words on a compiler.
    if (path.ends_with("/host_config.h")) return std::string(text);
    const auto found = m_published.find({path, line});
    return mask_source_line(text, found == m_published.end() ? std::string_view() : found->second);
  }

 private:
  std::map<std::pair<std::string, size_t>, std::string> m_published;
};

std::string masked_variable(std::string_view name, const std::string& value, const MaskingRules& rules) {
  if (includes(rules.command_variables, name)) return mask_compiler_command(value, rules.compiler_words);
  return includes(rules.index_variables, name) ? mask_index_list(value) : value;
}

// A start-up file's lines were masked as they were recorded.
void mask_answers(FileAnswers& file, const SourceQuotes& quotes, const MaskingRules& rules) {
  for (auto& [question, answer] : file.answers) {
    const std::string_view subject = after(question, " ");
    if (question.starts_with("variable ")) answer = masked_variable(subject, answer, rules);
    if (question.starts_with("line ") && !file.answers.contains("statements"))
      answer = quotes.masked(file.path, static_cast<size_t>(parse_number(subject).value_or(0)), answer);
  }
}

void for_each_text(Finding& finding, const std::function<void(std::string&)>& visit) {
  for (std::string* text : {&finding.subject, &finding.summary, &finding.effect}) visit(*text);
  Fault& fault = finding.fault;
  for (std::string* name : {&fault.user, &fault.provider}) visit(*name);
  for (Strings* names : {&fault.missing, &fault.related}) std::ranges::for_each(*names, visit);
  for (Evidence& each : finding.evidence) {
    for (std::string* text : {&each.text, &each.path, &each.excerpt, &each.highlight}) visit(*text);
  }
  for (Remedy& remedy : finding.remedies) {
    visit(remedy.summary);
    for (Action& action : remedy.actions) {
      Strings command = command_for(action);
      for (std::string& word : command) visit(word);
      action = action_for(std::move(command));
    }
  }
}

void for_each_text(Snapshot& snapshot, const std::function<void(std::string&)>& visit) {
  for (auto& [kind, facts] : snapshot.facts) {
    std::map<std::string, std::string> visited;
    for (auto& [key, value] : facts) {
      std::string name = key;
      if (kind == "library" || kind == "package" || kind == "build") visit(name);
      visit(value);
      visited[name] = value;
    }
    facts = std::move(visited);
  }
  PlanMachine& machine = snapshot.machine;
  Report& report = snapshot.report;
  for (std::string* text : {&machine.installer.target, &machine.working_directory, &machine.gpu.smi_complaint,
                            &report.base_directory})
    visit(*text);
  for (auto& setting : machine.gpu.amd.overrides) visit(setting.second);
  if (machine.toolkit) {
    visit(machine.toolkit->directory);
    visit(machine.toolkit->nvcc);
  }
  for (Strings* texts : {&report.targets, &report.examined, &report.fits}) {
    for (std::string& text : *texts) visit(text);
  }
  for (std::vector<Unknown>* list : {&report.unknown, &machine.gpu.unknown}) {
    for (Unknown& each : *list) {
      visit(each.what);
      visit(each.why);
    }
  }
  for (Finding& finding : report.findings) for_each_text(finding, visit);
}

class Mask {
 public:
  Mask(const PersonalDetails& details, const MaskingRules& rules, Snapshot& snapshot)
      : m_rules(rules), m_packages(snapshot.machine.installed) {
    constexpr size_t k_shortest_secret = 8;
    for (const auto& [name, value] : details.variables) {
      if (is_secret_name(name) && value.size() >= k_shortest_secret && !value.starts_with('/'))
        m_secrets.push_back(value);
    }
    for (const std::string& user : details.users) add_user(user);
    for_each_text(snapshot, [&](const std::string& text) { add_owners_of_homes(text); });
    for (const FileAnswers& file : snapshot.files) add_owners_of_homes(file);
    for (const std::string& host : details.hosts) {
      for (const std::string& name : {lower(host), lower(before(host, "."))}) {
        if (is_telling(name)) add_name({name, "HOST"});
      }
    }
    // "alice-laptop" goes before "alice".
    std::stable_sort(m_names.begin(), m_names.end(), [](const auto& left, const auto& right) {
      return left.name.size() > right.name.size();
    });
    for (const MaskedName& each : m_names) m_screen.add(each.name);
    for (const std::string& secret : m_secrets) m_screen.add(secret);
    m_screen.add("://");
  }

  // Enough for lists of files, symbols and imports, and quick for the many that have nothing to mask.
  void apply_to_list(std::string& text) const {
    if (!m_screen.finds_any_in(text)) return;
    for (const std::string& secret : m_secrets) text = replace_all(text, secret, k_masked);
    text = mask_urls(text);
    for (const MaskedName& each : m_names) replace_name(text, each);
  }

  void apply(std::string& text) const {
    apply_to_list(text);
    // A GPU's serial number, in CUDA_VISIBLE_DEVICES.
    for (size_t at = 0; (at = text.find("GPU-", at)) != k_nowhere; at += 4) {
      const size_t size = std::min(text.find_first_not_of("0123456789abcdef-", at + 4), text.size()) - at - 4;
      if (size >= 8) text.replace(at + 4, size, "UUID");
    }
  }

  // Alike in paths, questions and answers, so that they still refer to each other.
  void apply(FileAnswers& file) const {
    const bool holds_homes = is_directory_of_homes(file.path);
    std::map<std::string, std::string> masked;
    for (auto& [question, answer] : file.answers) {
      const bool is_of_directory = is_one_of(question, {"listing", "statuses", "links"});
      if (is_of_directory && holds_homes) answer = with_masked_homes(answer);
      const bool is_list = is_of_directory || is_one_of(before(question, " "), {"plan", "binary", "extract"});
      is_list ? apply_to_list(answer) : apply(answer);
      std::string key = question;
      apply_to_list(key);
      masked.emplace(std::move(key), std::move(answer));
    }
    file.answers = std::move(masked);
    apply(file.path);
  }

 private:
  static bool is_directory_of_homes(std::string_view path) {
    return is_one_of(lower(file_name(path)), {"home", "users"});
  }

  // Each row starts with a name, which is known as a user's only by its directory.
  std::string with_masked_homes(std::string_view rows) const {
    constexpr std::string_view k_homes = "/home/";
    std::string masked;
    for (const std::string_view row : split_lines(rows)) {
      std::string path = std::string(k_homes).append(row);
      apply_to_list(path);
      masked.append(after(path.substr(1), "/")) += '\n';
    }
    return masked;
  }

  bool is_secret_name(std::string_view name) const {
    const std::string plain = lower(name);
    const std::vector<std::string_view> words = split(plain, '_');
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view word) { return includes(m_rules.secret_words, word); });
  }

  // Whether the name can be replaced wherever it stands, without garbling what a finding says.
  bool is_telling(const std::string& name) const {
    return name.size() > 2 && !includes(m_rules.impersonal_names, name) && !m_packages.contains(name);
  }

  void add_name(MaskedName masked) {
    if (std::ranges::find(m_names, masked.name, &MaskedName::name) == m_names.end())
      m_names.push_back(std::move(masked));
  }

  // A name that is only guessed from a path is replaced only in such paths. Each gets a stand-in of its own,
  // because two homes under one name would be one directory to a new diagnosis.
  void add_user(std::string_view user, bool is_guess = false) {
    const std::string name = lower(user);
    if (name.empty() || includes(m_rules.impersonal_names, name) || !m_users.insert(name).second) return;
    m_people = is_guess ? m_people + 1 : 1;
    if (is_telling(name) && !is_guess) return add_name({name, "USER"});
    for (const std::string homes : {"/home/", "/users/", "\\users\\"})
      add_name({homes + name, m_people > 1 ? "USER" + std::to_string(m_people) : "USER", homes.size()});
  }

  // Only at the start of a path: a package may have a directory named `home` too.
  void add_owners_of_homes(const FileAnswers& file) {
    const auto add_owner = [&](std::string_view path) {
      path.remove_prefix(path.size() > 3 && path[2] == ':' ? 3 : 0);
      if (path.starts_with("/home/") || path.starts_with("/Users/"))
        add_owners_of_homes(std::string(path.substr(0, end_of_part(path, 7, "/\t\n:"))) + "/");
    };
    add_owner(file.path);
    for (const auto& [question, answer] : file.answers) {
      const bool lists_homes = question == "statuses" && is_directory_of_homes(file.path);
      for (const std::string_view row : lists_homes ? split_lines(answer) : std::vector<std::string_view>())
        add_owner(join_path(file.path, before(row, "\t")));
      // A library's search path and a file's settings come first.
      constexpr size_t k_start = 2048;
      const std::string_view start =
          std::string_view(answer).substr(0, question == "ld cache" ? k_nowhere : k_start);
      for (size_t at = 0; (at = start.find('/', at)) != k_nowhere; ++at) {
        if (at == 0 || contains("\t\n :=\"'", start.substr(at - 1, 1))) add_owner(start.substr(at));
      }
    }
  }

  void add_owners_of_homes(std::string_view text) {
    for (const std::string_view homes : {"/home/", "/Users/", "\\Users\\"}) {
      for (size_t at = 0; (at = text.find(homes, at)) != k_nowhere;) {
        at += homes.size();
        const std::string_view part = text.substr(at, end_of_part(text, at, "/\\:;,)\"'") - at);
        const bool is_directory = text.substr(at + part.size(), 1) == homes.substr(0, 1);
        if (!part.starts_with('.')) add_user(is_directory ? part : before(part, " "), /*is_guess=*/true);
      }
    }
  }

  const MaskingRules& m_rules;
  const std::map<std::string, std::string>& m_packages;
  Strings m_secrets;
  std::vector<MaskedName> m_names;
  std::set<std::string> m_users;
  size_t m_people = 0;
  WordScreen m_screen;
};

}  // namespace

void mask_variables(Snapshot& snapshot, const MaskingRules& rules) {
  if (const auto facts = snapshot.facts.find("variable"); facts != snapshot.facts.end()) {
    for (auto& [name, value] : facts->second) value = masked_variable(name, value, rules);
  }
  for (Finding& finding : snapshot.report.findings) {
    for (Remedy& remedy : finding.remedies) {
      for (Action& action : remedy.actions) {
        auto* change = std::get_if<SetVariable>(&action);
        if (change != nullptr && change->value)
          change->value = masked_variable(change->name, *change->value, rules);
      }
    }
  }
}

void mask_snapshot(Snapshot& snapshot, const PersonalDetails& details, const MaskingRules& rules) {
  const SourceQuotes quotes(snapshot.report);
  mask_variables(snapshot, rules);
  for (Finding& finding : snapshot.report.findings) {
    for (Evidence& each : finding.evidence) {
      each.excerpt =
          each.masked_excerpt ? *each.masked_excerpt : quotes.masked(each.path, each.line, each.excerpt);
      each.masked_excerpt.reset();
      if (!contains(each.excerpt, each.highlight)) each.highlight.clear();
    }
  }
  const Mask mask(details, rules, snapshot);
  for_each_text(snapshot, [&](std::string& text) { mask.apply(text); });
  constexpr size_t k_shares = 16;
  parallel_for(snapshot.files.empty() ? 0 : k_shares, [&](size_t share) {
    for (size_t i = share; i < snapshot.files.size(); i += k_shares) {
      mask_answers(snapshot.files[i], quotes, rules);
      mask.apply(snapshot.files[i]);
    }
  });
}

}  // namespace stackmend
