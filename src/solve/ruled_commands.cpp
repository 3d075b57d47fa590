#include "solve/ruled_commands.h"

#include "base/format.h"
#include "formats/conda_spec.h"
#include "formats/requirement.h"
#include "solve/objections.h"
#include "solve/project_remedies.h"

namespace stackmend {
namespace {

bool is_exact_specifier(std::string_view specifier) {
  return specifier.starts_with("==") && specifier.find_first_of("*,") == std::string_view::npos;
}

bool is_about_indexes(std::string_view option) {
  return is_one_of(option, {"--index-url", "--extra-index-url", "--no-index"});
}

// `options` are pairs, but for --no-index.
void add_options(Strings& command, const Strings& options,
                 const std::function<bool(std::string_view)>& is_left_out) {
  for (auto word = options.begin(); word != options.end();) {
    const auto end = word + (*word == "--no-index" ? 1 : 2);
    if (!is_left_out(*word) && std::search(command.begin(), command.end(), word, end) == command.end())
      command.insert(command.end(), word, end);
    word = end;
  }
}

std::string value_of_option(const Strings& options, std::string_view name) {
  const auto found = std::ranges::find(options, name);
  return found == options.end() || found + 1 == options.end() ? "" : *(found + 1);
}

Strings options_of_tie(const TiedIndex& index, const CommandOptions& commands, bool is_uv) {
  if (index.is_flat) return {"--no-index", "--find-links", index.url};
  if (!is_uv) return {"--index-url", index.url};
  // With its name, uv finds the index's credentials.
  Strings options = {"--index", (index.name.empty() ? "" : index.name + "=") + index.url};
  if (commands.uv_joins_indexes) options.insert(options.end(), {"--index-strategy", "first-index"});
  return options;
}

// One hash in a file makes an installer want them for all that it installs.
void add_pin_files(const CommandOptions& commands, const std::string& key, InstallPackages& command) {
  for (const PinFile& file : commands.pin_files) {
    const bool has_its_hash = includes(file.hashed, key);
    if (!has_its_hash && (command.reinstall || !file.hashed.empty() || !file.suits_as_constraints)) continue;
    // Older pips take no hashes from constraints.
    const bool limits_only =
        file.suits_as_constraints && (!has_its_hash || command.installer.kind == Installer::Kind::uv);
    command.options.insert(command.options.end(),
                           {limits_only ? "--constraint" : "--requirement", file.path});
  }
}

std::string as_pep_440(std::string_view conda_bound) {
  if (conda_bound.empty() || conda_bound.find_first_of("<>!") == 0 || conda_bound.starts_with("=="))
    return std::string(conda_bound);
  return "==" + std::string(conda_bound.substr(conda_bound.starts_with('=') ? 1 : 0));
}

class CommandJudge {
 public:
  CommandJudge(const InstallRules& rules, const Strings& installed)
      : m_rules(rules), m_installed(installed) {}

  void add(const Action& step) {
    const auto* install = std::get_if<InstallPackages>(&step);
    const bool is_ours = install != nullptr && install->installer.kind != Installer::Kind::opam &&
                         !includes(install->options, "--editable") && !includes(install->options, "--target");
    if (is_ours && install->installer.kind != Installer::Kind::conda && !install->requirements.empty())
      return add_wheels(*install);
    if (is_ours && !install->reinstall) judge_conda(*install);
    result.steps.push_back(step);
  }

  RuledSteps result;

 private:
  void object(std::optional<Rule> rule) {
    if (!result.objection) result.objection = std::move(rule);
  }

  void judge_conda(const InstallPackages& install) {
    for (const std::string& line : install.requirements) {
      const CondaSpec spec = parse_conda_spec(line);
      const std::string key = normal_package_name(spec.name);
      const std::string bound = as_pep_440(before(spec.version, "|"));
      const std::string release =
          bound.starts_with("==") ? "==" + std::string(before(bound.substr(2), "=")) : bound;
      for (const Pin* pin : binding_pins(m_rules, key, true)) {
        if (!contains(pin->specifier, "|") && !specifiers_overlap(release, as_pep_440(pin->specifier)))
          object(pin->rule);
      }
      result.is_reverted |= is_reverted_by_lock(m_rules, key, release);
    }
  }

  void take_from_source(const DirectSource& source, Requirement& wanted, InstallPackages& command) {
    const bool asks_for_another_release = !command.reinstall && includes(m_installed, wanted.key());
    if (source.url.empty() || asks_for_another_release) {
      Rule rule = source.rule;
      rule.statement += ", and an index's project of that name may be a stranger's";
      return object(rule);
    }
    result.takes_a_url = true;
    wanted.url = source.url;
    if (source.is_editable) command.options.emplace_back("--editable");
    command.requirements = {source.is_editable ? source.url : wanted.text()};
  }

  void narrow_to_pins(Requirement& wanted) {
    const std::string key = wanted.key();
    for (const Pin* pin : binding_pins(m_rules, key)) {
      const bool is_other_build = !pin->hashes.empty() && pin->kind != Pin::Kind::lock &&
                                  contains(wanted.specifier, "+") && !contains(pin->specifier, "+");
      if (is_other_build || !specifiers_overlap(wanted.specifier, pin->specifier)) return object(pin->rule);
      if (is_exact_specifier(pin->specifier) && !contains(wanted.specifier, "+")) {
        wanted.specifier = pin->specifier;
      } else if (!is_exact_specifier(wanted.specifier)) {
        wanted.specifier = joint_specifier(wanted.specifier, pin->specifier);
      }
    }
    const bool has_hash = is_exact_specifier(wanted.specifier) &&
                          !hashed_pins(m_rules, key, wanted.specifier.substr(2)).empty();
    if (m_rules.require_hashes && !has_hash) {
      Rule rule = *m_rules.require_hashes;
      rule.statement += ", and no hash is given for " + wanted.text();
      object(rule);
    }
  }

  InstallPackages command_for_one(const InstallPackages& all, const std::string& line) {
    InstallPackages command = all;
    command.requirements = {line};
    std::optional<Requirement> wanted = parse_requirement(line);
    if (!wanted || !wanted->url.empty()) {
      route_command(m_rules, "", command);
      return command;
    }
    const std::string key = wanted->key();
    object(unread_setting_for(m_rules, key, true));
    object(m_rules.commands.secret_index);
    if (const auto excluded = m_rules.excluded.find(key); excluded != m_rules.excluded.end())
      object(excluded->second);
    if (const auto source = m_rules.direct_sources.find(key); source != m_rules.direct_sources.end()) {
      route_command(m_rules, "", command);
      take_from_source(source->second, *wanted, command);
      return command;
    }
    const std::string asked = wanted->specifier;
    narrow_to_pins(*wanted);
    if (wanted->specifier != asked) command.requirements = {wanted->text()};
    result.is_reverted |= !command.reinstall && is_reverted_by_lock(m_rules, key, wanted->specifier);
    const auto tied = m_rules.tied_indexes.find(key);
    const std::string own_index = value_of_option(all.options, "--index-url");
    const bool is_given = own_index == value_of_option(m_rules.commands.given, "--index-url");
    if (tied != m_rules.tied_indexes.end() && !own_index.empty() && !is_given &&
        !is_one_of(tied->second.url, {own_index, own_index + "/"}))
      object(tied->second.rule);
    route_command(m_rules, key, command);
    // pip wants a hash for a name beside a file that has them.
    if (includes(command.options, "--requirement") && !includes(all.options, "--requirement"))
      command.requirements.clear();
    return command;
  }

  // Those with a place of their own go first, so that the others do not pull in their namesakes.
  void add_wheels(const InstallPackages& all) {
    std::vector<InstallPackages> commands;
    for (const std::string& line : all.requirements) {
      InstallPackages one = command_for_one(all, line);
      const auto alike = std::ranges::find_if(commands, [&](const InstallPackages& each) {
        return each.options == one.options && each.installer == one.installer &&
               !includes(one.options, "--editable");
      });
      const std::optional<Requirement> wanted = parse_requirement(line);
      const std::string key = wanted ? wanted->key() : "";
      if (alike != commands.end()) {
        for (const std::string& each : one.requirements) add_once(alike->requirements, each);
      } else {
        const bool has_own_place = m_rules.tied_indexes.contains(key) || m_rules.direct_sources.contains(key);
        commands.insert(has_own_place ? commands.begin() : commands.end(), std::move(one));
      }
    }
    result.steps.insert(result.steps.end(), commands.begin(), commands.end());
  }

  const InstallRules& m_rules;
  const Strings& m_installed;
};

bool installs_into(const Remedy& remedy, const PythonEnvironment& environment) {
  return std::ranges::any_of(remedy.actions, [&](const Action& action) {
    const auto* install = std::get_if<InstallPackages>(&action);
    return install != nullptr && is_one_of(install->installer.target,
                                           {environment.interpreter.path, environment.interpreter.prefix});
  });
}

}  // namespace

void route_command(const InstallRules& rules, const std::string& key, InstallPackages& command) {
  const CommandOptions& commands = rules.commands;
  Installer& installer = command.installer;
  if (installer.kind != Installer::Kind::pip && installer.kind != Installer::Kind::uv) return;
  const auto tied = rules.tied_indexes.find(key);
  const bool is_tied = tied != rules.tied_indexes.end();
  if (commands.needs_uv || (is_tied && !tied->second.name.empty())) installer.kind = Installer::Kind::uv;
  const bool is_uv = installer.kind == Installer::Kind::uv;
  const auto is_a_place = [](std::string_view option) {
    return is_about_indexes(option) || option == "--find-links";
  };
  const bool had_index = includes(command.options, "--index-url");
  if (is_tied)
    add_options(command.options, options_of_tie(tied->second, commands, is_uv),
                [](std::string_view) { return false; });
  add_options(command.options, commands.given, [&](std::string_view option) {
    return (is_tied && is_a_place(option)) || (had_index && is_about_indexes(option));
  });
  const bool has_index = std::ranges::any_of(command.options, is_about_indexes);
  add_options(command.options, is_uv ? commands.for_uv : commands.for_pip, [&](std::string_view option) {
    const bool serves_only_dependencies = is_uv && option == "--index-url";
    return (has_index && is_about_indexes(option)) ||
           (is_tied && is_a_place(option) && !serves_only_dependencies);
  });
  if (!had_index) add_pin_files(commands, key, command);
}

RuledSteps steps_under_rules(const InstallRules& rules, const Strings& installed,
                             const std::vector<Action>& steps) {
  CommandJudge judge(rules, installed);
  for (const Action& step : steps) judge.add(step);
  return std::move(judge.result);
}

bool has_install_commands(const Report& report, const PythonEnvironment& environment) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    return std::ranges::any_of(finding.remedies,
                               [&](const Remedy& remedy) { return installs_into(remedy, environment); });
  });
}

void put_remedies_under_rules(const InstallRules& rules, const PythonEnvironment& environment,
                              Report& report) {
  Strings installed;
  for (const Package& package : environment.packages) installed.push_back(package.key);
  for (Finding& finding : report.findings) {
    std::vector<Remedy> open, forbidden;
    for (Remedy& remedy : finding.remedies) {
      if (!installs_into(remedy, environment)) {
        open.push_back(std::move(remedy));
        continue;
      }
      RuledSteps ruled = steps_under_rules(rules, installed, remedy.actions);
      if (std::optional<Remedy> lasting = remedy_by_project_tool(rules, installed, remedy)) {
        open.push_back(std::move(*lasting));
        continue;
      }
      if (ruled.objection) {
        const bool is_in_file = ruled.objection->file == rules.project.requirements_file;
        forbidden.push_back(
            {compose("{}; but {}, so settle that first{}", remedy.summary, ruled.objection->text(),
                     is_in_file ? advice_for_requirements_file(rules, installed, remedy.actions) : "")});
        continue;
      }
      remedy.actions = std::move(ruled.steps);
      remedy.automatic &= !ruled.takes_a_url;
      remedy.summary += ruled.is_reverted
                            ? compose("; change {} too, or the next sync reverts this", rules.lock_file)
                            : advice_for_requirements_file(rules, installed, remedy.actions);
      open.push_back(std::move(remedy));
    }
    const auto last_command =
        std::find_if(open.rbegin(), open.rend(), [](const Remedy& each) { return !each.actions.empty(); });
    if (!forbidden.empty()) open.insert(last_command.base(), forbidden.begin(), forbidden.end());
    finding.remedies = std::move(open);
  }
}

}  // namespace stackmend
