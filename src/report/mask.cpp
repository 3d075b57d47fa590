#include "report/mask.h"

#include <functional>

namespace stackmend {
namespace {

constexpr std::string_view k_cut_secret = "***";
constexpr size_t k_nowhere = std::string::npos;

bool is_in_name(std::string_view text, size_t at) {
  return at < text.size() && (is_letter(text[at]) || is_digit(text[at]));
}

// `name` is in lower case, and matches in any.
void replace_name(std::string& text, const std::string& name, std::string_view stand_in) {
  const std::string plain = lower(text);
  for (size_t at = plain.size(); at > 0 && (at = plain.rfind(name, at - 1)) != k_nowhere;) {
    if ((is_in_name(name, 0) && is_in_name(plain, at - 1)) || is_in_name(plain, at + name.size())) continue;
    if (lower(text.substr(at, name.size())) == name) text.replace(at, name.size(), stand_in);
  }
}

// Where the first of `stops` lies from `start` on, or else the end.
size_t end_of_part(std::string_view text, size_t start, std::string_view stops) {
  return std::min(text.find_first_of(stops, start), text.size());
}

void cut_url_credentials(std::string& text) {
  for (size_t at = 0; (at = text.find("://", at)) != k_nowhere;) {
    at += 3;
    const size_t size = end_of_part(text, at, " \t\n\"'`<>") - at;
    std::string url = text.substr(at, size);
    const std::string_view authority = before(url, "/");
    // A password may have a slash in it.
    const bool has_login = contains(authority, "@") || (contains(authority, ":") && contains(url, "@") &&
                                                        !parse_number(after(authority, ":")));
    if (has_login) url.erase(0, url.rfind('@', contains(authority, "@") ? authority.size() : k_nowhere) + 1);
    url.resize(before(url, "?").size());
    // conda's way to put a token in a channel.
    if (const size_t token = url.find("/t/"); token != k_nowhere)
      url.replace(token + 3, end_of_part(url, token + 3, "/") - token - 3, k_cut_secret);
    text.replace(at, size, url);
  }
}

// Cuts the value of each `NAME=value` whose name is chosen.
void cut_assignments(std::string& text, const std::function<bool(std::string_view)>& is_chosen) {
  for (size_t at = 0; (at = text.find('=', at)) != k_nowhere; ++at) {
    const std::string_view left =
        std::string_view(text).substr(0, text.find_last_not_of(" \"']", at - 1) + 1);
    size_t name = left.size();
    while (name > 0 && is_word_character(left[name - 1])) --name;
    const size_t value = std::min(text.find_first_not_of(' ', at + 1), text.size());
    if (at == 0 || value == text.size() || text[value] == '=' || !is_chosen(left.substr(name))) continue;
    const bool is_quoted = text[value] == '"' || text[value] == '\'';
    const size_t end = is_quoted ? end_of_part(text, value + 1, text.substr(value, 1)) + 1
                                 : end_of_part(text, value, " \t;");
    text.replace(value, end - value, k_cut_secret);
  }
}

void for_each_text(Finding& finding, const std::function<void(std::string&)>& visit) {
  for (std::string* text : {&finding.subject, &finding.summary, &finding.effect}) visit(*text);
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
  for (std::string* text :
       {&machine.installer.target, &machine.working_folder, &machine.gpu.smi_complaint, &report.base_folder})
    visit(*text);
  if (machine.toolkit) {
    visit(machine.toolkit->folder);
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
  Mask(const PersonalDetails& details, Snapshot& snapshot)
      : m_details(details), m_packages(snapshot.machine.installed) {
    constexpr size_t k_shortest_secret = 8;
    for (const auto& [name, value] : details.variables) {
      if (is_secret_name(name) && value.size() >= k_shortest_secret && !value.starts_with('/'))
        m_secrets.push_back(value);
    }
    for (const std::string& user : details.users) add_user(user);
    for_each_text(snapshot, [&](const std::string& text) { add_owners_of_homes(text); });
    for (const std::string& host : details.hosts) {
      for (const std::string& name : {lower(host), lower(before(host, "."))}) {
        if (is_telling(name)) add_name(name, "HOST");
      }
    }
    // "alice-laptop" goes before "alice".
    std::stable_sort(m_names.begin(), m_names.end(), [](const auto& left, const auto& right) {
      return left.first.size() > right.first.size();
    });
  }

  void apply(std::string& text) const {
    for (const std::string& secret : m_secrets) text = replace_all(text, secret, k_cut_secret);
    cut_url_credentials(text);
    cut_assignments(text, [&](std::string_view name) { return is_secret_name(name); });
    for (const auto& [name, stand_in] : m_names) replace_name(text, name, stand_in);
    // A card's serial number, in CUDA_VISIBLE_DEVICES.
    for (size_t at = 0; (at = text.find("GPU-", at)) != k_nowhere; at += 4) {
      const size_t size = std::min(text.find_first_not_of("0123456789abcdef-", at + 4), text.size()) - at - 4;
      if (size >= 8) text.replace(at + 4, size, "UUID");
    }
  }

  // A quoted line of a shell's start-up file may set other variables too.
  void cut_other_variables(std::string& excerpt) const {
    cut_assignments(excerpt, [&](std::string_view name) {
      const auto is_upper_case = [](char c) { return c < 'a' || c > 'z'; };
      return !name.empty() && std::all_of(name.begin(), name.end(), is_upper_case) &&
             !includes(m_details.saved_variables, name);
    });
  }

 private:
  bool is_secret_name(std::string_view name) const {
    const std::string plain = lower(name);
    const std::vector<std::string_view> words = split(plain, '_');
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view word) { return includes(m_details.secret_words, word); });
  }

  // Whether the name can be replaced wherever it stands, without garbling what a finding says.
  bool is_telling(const std::string& name) const {
    return name.size() > 2 && !includes(m_details.impersonal_names, name) && !m_packages.contains(name);
  }

  void add_name(const std::string& name, const std::string& stand_in) {
    add_once(m_names, std::pair(name, stand_in));
  }

  // A name that is only guessed from a path is replaced only in such paths.
  void add_user(std::string_view user, bool is_guess = false) {
    const std::string name = lower(user);
    if (name.empty() || includes(m_details.impersonal_names, name)) return;
    if (is_telling(name) && !is_guess) return add_name(name, "USER");
    add_name("/home/" + name, "/home/USER");
    add_name("/users/" + name, "/Users/USER");
    add_name("\\users\\" + name, "\\Users\\USER");
  }

  void add_owners_of_homes(std::string_view text) {
    for (const std::string_view homes : {"/home/", "/Users/", "\\Users\\"}) {
      for (size_t at = 0; (at = text.find(homes, at)) != k_nowhere;) {
        at += homes.size();
        const std::string_view part = text.substr(at, end_of_part(text, at, "/\\:;,)\"'") - at);
        const bool is_folder = text.substr(at + part.size(), 1) == homes.substr(0, 1);
        if (!part.starts_with('.')) add_user(is_folder ? part : before(part, " "), /*is_guess=*/true);
      }
    }
  }

  const PersonalDetails& m_details;
  const std::map<std::string, std::string>& m_packages;
  Strings m_secrets;
  std::vector<std::pair<std::string, std::string>> m_names;
};

}  // namespace

void mask_snapshot(Snapshot& snapshot, const PersonalDetails& details) {
  const Mask mask(details, snapshot);
  for_each_text(snapshot, [&](std::string& text) { mask.apply(text); });
  for (Finding& finding : snapshot.report.findings) {
    for (Evidence& evidence : finding.evidence) mask.cut_other_variables(evidence.excerpt);
  }
}

}  // namespace stackmend
