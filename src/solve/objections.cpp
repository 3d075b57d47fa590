#include "solve/objections.h"

#include "formats/conda_spec.h"
#include "formats/requirement.h"

namespace stackmend {
namespace {

bool pin_admits(const Pin& pin, const std::string& version) {
  return (pin.is_condas ? meets_conda_bound : meets_specifier)(version, pin.specifier) != false;
}

}  // namespace

std::vector<const Pin*> binding_pins(const InstallRules& rules, const std::string& key, bool is_condas) {
  std::vector<const Pin*> pins;
  for (const Pin& pin : rules.pins) {
    if (pin.key == key && !pin.is_stale && (is_condas || !pin.is_condas)) pins.push_back(&pin);
  }
  return pins;
}

std::optional<Rule> pin_against(const InstallRules& rules, const std::string& key, const std::string& version,
                                bool is_condas) {
  for (const Pin* pin : binding_pins(rules, key, is_condas)) {
    if (!pin_admits(*pin, version)) return pin->rule;
  }
  return std::nullopt;
}

std::optional<Rule> stale_pin_against(const InstallRules& rules, const std::string& key,
                                      const std::string& version) {
  for (const Pin& pin : rules.pins) {
    if (pin.key == key && pin.is_stale && !pin_admits(pin, version)) return pin.rule;
  }
  return std::nullopt;
}

std::vector<const Pin*> hashed_pins(const InstallRules& rules, const std::string& key,
                                    const std::string& version) {
  std::vector<const Pin*> pins;
  for (const Pin& pin : rules.pins) {
    // A lock of 2.7.1 says nothing of the files of 2.7.1+cpu.
    const bool is_other_build =
        pin.kind == Pin::Kind::lock && after(pin.specifier, "+") != after(version, "+");
    if (pin.key == key && !pin.hashes.empty() && !is_other_build && pin_admits(pin, version))
      pins.push_back(&pin);
  }
  return pins;
}

std::optional<Rule> format_against(const InstallRules& rules, const std::string& key, bool is_wheel) {
  auto format = rules.formats.find(key);
  if (format == rules.formats.end()) format = rules.formats.find(InstallRules::k_all_packages);
  if (format == rules.formats.end() || (format->second.allowed == FormatRule::Allowed::wheels) == is_wheel)
    return std::nullopt;
  Rule rule = format->second.rule;
  rule.statement += is_wheel ? ", which rules out a wheel" : ", which rules out a build from source";
  return rule;
}

std::optional<Rule> objection_to(const InstallRules& rules, const ReleaseFile& file) {
  if (const auto excluded = rules.excluded.find(file.name); excluded != rules.excluded.end())
    return excluded->second;
  if (std::optional<Rule> pin = pin_against(rules, file.name, file.version)) return pin;
  if (rules.require_hashes && hashed_pins(rules, file.name, file.version).empty()) {
    Rule rule = *rules.require_hashes;
    rule.statement += ", and no hash is given for that version";
    return rule;
  }
  if (file.too_new_for) return file.too_new_for;
  return format_against(rules, file.name, file.kind == ReleaseFile::Kind::wheel);
}

std::optional<Rule> unread_setting_for(const InstallRules& rules, const std::string& key,
                                       bool for_a_command) {
  const bool is_locked = std::ranges::any_of(
      rules.pins, [&](const Pin& pin) { return pin.key == key && pin.kind == Pin::Kind::lock; });
  const auto names_it = [&](const std::string& pattern) { return matches_glob(pattern, key); };
  for (const UnreadSetting& setting : rules.unread) {
    if ((for_a_command && setting.reader == UnreadSetting::Reader::installer) ||
        (setting.spares_locked && is_locked))
      continue;
    if (setting.packages.empty() || std::ranges::any_of(setting.packages, names_it)) return setting.rule;
  }
  return std::nullopt;
}

bool is_reverted_by_lock(const InstallRules& rules, const std::string& key, const std::string& specifier) {
  return !rules.lock_file.empty() && std::ranges::none_of(rules.pins, [&](const Pin& pin) {
    return pin.kind == Pin::Kind::lock && pin.key == key && pin.specifier == specifier;
  });
}

Evidence evidence_of(const Rule& rule) {
  if (!contains(rule.file, "/")) return {rule.text()};
  return {.text = rule.statement, .path = rule.file, .line = rule.line};
}

}  // namespace stackmend
