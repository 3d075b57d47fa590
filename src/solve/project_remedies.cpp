#include "solve/project_remedies.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/requirement.h"
#include "solve/ruled_commands.h"

namespace stackmend {
namespace {

// A package that is named only so that the installer looks at it is no news to a project.
Strings lines_to_keep(const InstallPackages& install, const Strings& installed) {
  Strings lines = install.reinstall ? Strings() : install.requirements;
  std::erase_if(lines, [&](const std::string& line) {
    const std::optional<Requirement> wanted = parse_requirement(line);
    return !wanted || !wanted->url.empty() ||
           (wanted->specifier.empty() && includes(installed, wanted->key()));
  });
  return lines;
}

// With options, a step takes its packages from a place that the tool would not look in.
bool is_plain_install(const Action& step) {
  const auto* install = std::get_if<InstallPackages>(&step);
  return install != nullptr && !install->reinstall && install->options.empty();
}

// `uv add` and `poetry add` write the version of the day as a lower bound, which says nothing of a need.
bool is_open_pin(const Pin& pin) {
  return pin.kind == Pin::Kind::requirement && !pin.specifier.starts_with("==") &&
         file_name(pin.rule.file) == "pyproject.toml";
}

}  // namespace

std::optional<Remedy> remedy_by_project_tool(const InstallRules& rules, const Strings& installed,
                                             const Remedy& remedy) {
  const ProjectRecord& project = rules.project;
  if (project.add_wheels.empty() || !std::ranges::all_of(remedy.actions, is_plain_install))
    return std::nullopt;
  // The tool renews its lock, and knows its indexes.
  InstallRules open{.pins = rules.pins, .direct_sources = rules.direct_sources, .excluded = rules.excluded};
  std::erase_if(open.pins, [](const Pin& pin) { return pin.kind == Pin::Kind::lock; });
  Remedy result{remedy.summary + "; this also writes it into the project"};
  RuledSteps ruled = steps_under_rules(open, installed, remedy.actions);
  while (ruled.objection) {
    const auto is_in_the_way = [&](const Pin& pin) {
      return pin.rule == *ruled.objection && is_open_pin(pin);
    };
    if (std::erase_if(open.pins, is_in_the_way) == 0) return std::nullopt;
    result.summary += compose(", where {} now", ruled.objection->text());
    ruled = steps_under_rules(open, installed, remedy.actions);
  }
  for (const Action& step : ruled.steps) {
    const auto& install = std::get<InstallPackages>(step);
    Strings words =
        install.installer.kind == Installer::Kind::conda ? project.add_conda_packages : project.add_wheels;
    const Strings lines = lines_to_keep(install, installed);
    if (words.empty() || lines.empty() || ruled.takes_a_url) return std::nullopt;
    words.insert(words.end(), lines.begin(), lines.end());
    result.actions.emplace_back(ManualCommand{std::move(words)});
  }
  return result;
}

std::string advice_for_requirements_file(const InstallRules& rules, const Strings& installed,
                                         const std::vector<Action>& steps) {
  const ProjectRecord& project = rules.project;
  Strings lines;
  for (const Action& step : steps) {
    const auto* install = std::get_if<InstallPackages>(&step);
    if (install == nullptr || install->installer.kind == Installer::Kind::conda) continue;
    for (const std::string& line : lines_to_keep(*install, installed)) {
      const Requirement wanted = *parse_requirement(line);
      const auto says_so = [&](const Pin& pin) {
        return pin.key == wanted.key() && pin.specifier == wanted.specifier;
      };
      if (std::ranges::none_of(rules.pins, says_so)) lines.push_back("`" + line + "`");
    }
  }
  if (project.requirements_file.empty() || lines.empty()) return "";
  return compose("; put {} in {}, so that the next install keeps it", list_some(lines, lines.size()),
                 project.is_current ? relative_path(project.requirements_file, project.directory)
                                    : project.requirements_file);
}

}  // namespace stackmend
