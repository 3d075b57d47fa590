#pragma once

#include "model/install_rules.h"
#include "model/repair_plan.h"

// Which of the user's rules forbids a release. Each answers nothing if none does.
namespace stackmend {

// The pins that limit a package. Those of conda's files do not limit a wheel.
std::vector<const Pin*> binding_pins(const InstallRules& rules, const std::string& key,
                                     bool is_condas = false);
std::optional<Rule> pin_against(const InstallRules& rules, const std::string& key, const std::string& version,
                                bool is_condas = false);
// A pin that the installed release is outside of already, and this version too.
std::optional<Rule> stale_pin_against(const InstallRules& rules, const std::string& key,
                                      const std::string& version);
// The pins whose hashes a file of this release must have.
std::vector<const Pin*> hashed_pins(const InstallRules& rules, const std::string& key,
                                    const std::string& version);

std::optional<Rule> format_against(const InstallRules& rules, const std::string& key, bool is_wheel);
// All but the comparison of hashes, which may take a download.
std::optional<Rule> objection_to(const InstallRules& rules, const ReleaseFile& file);

// The first setting that affects the package and is not followed. With `for_a_command`, only one that the
// installer would not follow either.
std::optional<Rule> unread_setting_for(const InstallRules& rules, const std::string& key,
                                       bool for_a_command = false);

// Whether the next sync would take a package of this version out again, or replace it.
bool is_reverted_by_lock(const InstallRules& rules, const std::string& key, const std::string& specifier);

Evidence evidence_of(const Rule& rule);

}  // namespace stackmend
