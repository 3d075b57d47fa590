#include "formats/requirement.h"

namespace stackmend {
namespace {

using Truth = std::optional<bool>;

bool shares_prefix(const Version& version, const Version& prefix, size_t parts) {
  for (size_t i = 0; i < parts; ++i) {
    if (version.part(i) != prefix.part(i)) return false;
  }
  return version.epoch() == prefix.epoch();
}

Truth meets_clause(std::string_view version_text, std::string_view clause) {
  const std::string_view relation = clause.substr(0, clause.find_first_not_of("<>=!~"));
  std::string_view operand = trim(clause.substr(relation.size()));
  if (relation == "===") return lower(version_text) == lower(operand);
  const bool wildcard = operand.ends_with(".*");
  if (wildcard) operand.remove_suffix(2);
  const std::optional<Version> installed = Version::parse(version_text);
  const std::optional<Version> bound = Version::parse(operand);
  if (!installed || !bound) return std::nullopt;
  const Version version = bound->local().empty() ? installed->without_local() : *installed;

  if (relation == "==" || relation == "!=") {
    const bool equal = wildcard ? shares_prefix(version, *bound, bound->release().size()) : version == *bound;
    return equal == (relation == "==");
  }
  if (relation == ">=") return version >= *bound;
  if (relation == "<=") return version <= *bound;
  if (relation == "~=" && bound->release().size() > 1) {
    return version >= *bound && shares_prefix(version, *bound, bound->release().size() - 1);
  }
  // `<2.0` is not meant to admit 2.0rc1, nor `>2.0` to admit 2.0.post1.
  const bool same_release = version.has_same_release(*bound);
  if (relation == "<") {
    return version < *bound && !(same_release && version.is_prerelease() && !bound->is_prerelease());
  }
  if (relation == ">") {
    return version > *bound && !(same_release && version.is_postrelease() && !bound->is_postrelease());
  }
  return std::nullopt;
}

class MarkerParser {
 public:
  MarkerParser(std::string_view text, const MarkerVariables& variables)
      : m_rest(text), m_variables(variables) {}

  Truth parse() {
    const Truth result = chain("or", 0);
    return m_malformed || !trim(m_rest).empty() ? std::nullopt : result;
  }

 private:
  static constexpr int k_deepest = 50;

  bool take(std::string_view token) {
    m_rest = trim(m_rest);
    const bool runs_on =
        is_letter(token[0]) && m_rest.size() > token.size() && is_letter(m_rest[token.size()]);
    if (!m_rest.starts_with(token) || runs_on) return false;
    m_rest.remove_prefix(token.size());
    return true;
  }

  // One operand that is true settles `or`, and one that is false `and`, even beside an unknown.
  Truth chain(std::string_view connective, int depth) {
    const bool deciding = connective == "or";
    Truth result = !deciding;
    do {
      const Truth operand = deciding ? chain("and", depth) : comparison(depth);
      if (operand == deciding || (!operand && result != deciding)) result = operand;
    } while (!m_malformed && take(connective));
    return result;
  }

  Truth comparison(int depth) {
    if (depth < k_deepest && take("(")) {
      const Truth result = chain("or", depth + 1);
      m_malformed |= !take(")");
      return result;
    }
    m_compares_extra = false;
    std::optional<std::string> left = operand();
    const std::string_view how = relation();
    std::optional<std::string> right = operand();
    if (!left || !right || m_malformed) return std::nullopt;
    if (m_compares_extra) {
      left = normal_package_name(*left);
      right = normal_package_name(*right);
    }
    if (how == "in" || how == "not") return contains(*right, *left) == (how == "in");
    if (const Truth as_versions = meets_clause(*left, std::string(how) + *right)) return as_versions;
    if (how == "==" || how == "!=") return (*left == *right) == (how == "==");
    return std::nullopt;
  }

  std::string_view relation() {
    for (const std::string_view each : {"===", "==", "!=", "<=", ">=", "~=", "<", ">", "in"}) {
      if (take(each)) return each;
    }
    m_malformed |= !take("not") || !take("in");
    return "not";
  }

  std::optional<std::string> operand() {
    m_rest = trim(m_rest);
    if (m_rest.starts_with('"') || m_rest.starts_with('\'')) {
      const size_t end = m_rest.find(m_rest[0], 1);
      m_malformed |= end == std::string_view::npos;
      if (m_malformed) return std::nullopt;
      std::string text(m_rest.substr(1, end - 1));
      m_rest.remove_prefix(end + 1);
      return text;
    }
    size_t length = 0;
    while (length < m_rest.size() && (is_word_character(m_rest[length]) || m_rest[length] == '.')) ++length;
    m_malformed |= length == 0;
    const std::string name = replace_all(m_rest.substr(0, length), ".", "_");
    m_rest.remove_prefix(length);
    m_compares_extra |= name == "extra";
    const auto found = m_variables.find(name);
    if (found == m_variables.end()) return std::nullopt;
    return found->second;
  }

  std::string_view m_rest;
  const MarkerVariables& m_variables;
  bool m_malformed = false;
  bool m_compares_extra = false;
};

}  // namespace

std::string normal_package_name(std::string_view name) {
  std::string result;
  for (const char c : lower(name)) {
    const bool separator = c == '-' || c == '_' || c == '.';
    if (!separator || !result.ends_with('-')) result += separator ? '-' : c;
  }
  return result;
}

std::optional<bool> meets_specifier(std::string_view version, std::string_view specifier) {
  Truth result = true;
  for (const std::string_view clause : split(specifier, ',')) {
    if (trim(clause).empty()) continue;
    const Truth met = meets_clause(version, trim(clause));
    if (met == false) return false;
    if (!met) result = std::nullopt;
  }
  return result;
}

// A range that is not empty holds a version at or just above one of its bounds, or the lowest of all.
bool specifiers_overlap(std::string_view first, std::string_view second) {
  const std::string both = joint_specifier(first, second);
  Strings probes = {"0"};
  for (std::string_view clause : split(both, ',')) {
    clause = before(clause.substr(std::min(clause.find_first_not_of("<>=!~ "), clause.size())), ".*");
    probes.emplace_back(clause);
    const std::optional<Version> bound = Version::parse(clause);
    if (!bound) continue;
    std::string numbers = std::to_string(bound->epoch()) + "!";
    for (const long long number : bound->release()) {
      probes.push_back(numbers + std::to_string(static_cast<unsigned long long>(number) + 1));
      numbers += std::to_string(number) + ".";
    }
    probes.insert(probes.end(), {numbers + "0", numbers + "0.0.0.1"});
  }
  return std::ranges::any_of(probes, [&](const std::string& each) {
    return Version::parse(each) && meets_specifier(each, both) != false;
  });
}

std::string joint_specifier(std::string_view first, std::string_view second) {
  Strings clauses;
  for (const std::string_view specifier : {first, second}) {
    for (const std::string_view clause : split(specifier, ',')) {
      if (!trim(clause).empty()) add_once(clauses, trim(clause));
    }
  }
  return join(clauses, ",");
}

std::string Requirement::text() const {
  return name + (extras.empty() ? "" : "[" + join(extras, ",") + "]") +
         (url.empty() ? specifier : " @ " + url);
}

std::optional<Requirement> parse_requirement(std::string_view line) {
  std::string_view rest = trim(line);
  size_t length = 0;
  while (length < rest.size() &&
         (is_word_character(rest[length]) || rest[length] == '-' || rest[length] == '.')) {
    ++length;
  }
  if (length == 0 || !(is_letter(rest[0]) || is_digit(rest[0]))) return std::nullopt;
  Requirement requirement{.name = std::string(rest.substr(0, length))};
  rest = trim(rest.substr(length));
  if (rest.starts_with('[')) {
    if (!contains(rest, "]")) return std::nullopt;
    for (const std::string_view extra : split(before(rest.substr(1), "]"), ',')) {
      if (!trim(extra).empty()) requirement.extras.push_back(normal_package_name(trim(extra)));
    }
    rest = trim(after(rest, "]"));
  }
  // A URL may hold semicolons, so its marker is set off by a space.
  if (rest.starts_with('@')) {
    const std::string_view separator = contains(rest, " ;") ? " ;" : "; ";
    requirement.url = trim(before(rest.substr(1), separator));
    requirement.marker = trim(after(rest, separator));
    if (requirement.url.empty()) return std::nullopt;
    return requirement;
  }
  requirement.marker = trim(after(rest, ";"));
  for (const char c : before(rest, ";")) {
    if (!is_space(c) && c != '(' && c != ')') requirement.specifier += c;
  }
  if (!requirement.specifier.empty() && !contains("<>=!~", requirement.specifier.substr(0, 1))) {
    return std::nullopt;
  }
  return requirement;
}

std::string repository_url(std::string_view system, std::string_view url, std::string_view revision) {
  const std::string scheme = std::string(system) + "+";
  return (url.starts_with(scheme) ? "" : scheme) + std::string(url) + (revision.empty() ? "" : "@") +
         std::string(revision);
}

std::string with_subdirectory(std::string_view url, std::string_view subdirectory) {
  return std::string(url) + (subdirectory.empty() ? "" : "#subdirectory=") + std::string(subdirectory);
}

std::optional<bool> evaluate_marker(std::string_view marker, const MarkerVariables& variables) {
  if (trim(marker).empty()) return true;
  return MarkerParser(marker, variables).parse();
}

}  // namespace stackmend
