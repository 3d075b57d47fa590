#include "ops/common/releases.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/url.h"
#include "host/disk_view.h"
#include "ops/output.h"
#include "probe/plan_machine.h"
#include "probe/target.h"
#include "simulate/package_index.h"
#include "solve/ruled_commands.h"

namespace stackmend {
namespace {

std::string release_location(const std::string& option, const std::string& given) {
  if (contains(given, "://")) {
    const std::optional<Url> url = Url::parse(given);
    if (url && (url->is_http() || url->scheme == "file")) return given;
    throw InputError(compose("{} takes an https:// address or a folder, and `{}` is neither", option,
                             without_credentials(given)));
  }
  const std::string path = normal_path(join_path(process_working_folder(), given));
  if (given.empty() || !(DiskView().list(path) || DiskView().is_file(path))) {
    throw InputError(compose("{}: {} is no folder that can be read, and no https:// address", option,
                             contains(given, "@") ? after(given, "@") : given));
  }
  return path;
}

SetupRequest request_for(const Machine& machine, const PythonEnvironment* environment) {
  if (environment == nullptr) return {};
  return {environment, PackageIndex(machine.files, *environment).markers()};
}

// The interpreter that fetches where there is no curl.
std::string fetching_python(const Machine& machine, const PythonEnvironment* environment) {
  const bool may_run = environment != nullptr && !machine.is_foreign && !environment->interpreter.is_assumed;
  return may_run ? environment->interpreter.path : "";
}

// One line that is written over.
void show_search(const std::string& what) {
  const size_t columns = terminal_of(Stream::error).columns;
  const std::string line = what.empty() ? "" : "looking at " + what;
  write_to(Stream::error,
           "\r\033[K" + page_for(Stream::error).write(line.substr(0, columns - 1), Ink::faint).text());
}

void add_advice(const RepairPlan& plan, const std::string& target_label, Report& report) {
  for (Finding mended : plan.mended) {
    mended.fault.target = target_label;
    for (Finding& finding : report.findings) {
      if (finding.severity == mended.severity && is_same_fault(finding, mended))
        put_first(finding, mended.remedies.front());
    }
  }
  // What is wrong with an index is not wrong with the environment.
  for (const Finding& obstacle : plan.obstacles)
    report.unknown.push_back({"the releases of " + obstacle.subject, obstacle.summary});
  report.unknown.insert(report.unknown.end(), plan.unknown.begin(), plan.unknown.end());
}

}  // namespace

std::vector<Option> with_release_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"--index-url", "URL", "The package index to take releases from"},
                  {"--find-links", "DIR", "A folder of wheels to take releases from; may be repeated"},
                  {"--offline", "", "Ask no index; local folders are still read"}});
  return options;
}

bool names_releases(const Arguments& arguments) {
  return arguments.has("--index-url") || arguments.has("--find-links");
}

Strings installer_options_for(const Arguments& arguments) {
  Strings options;
  if (arguments.has("--index-url") && !arguments.has("--offline"))
    options = {"--index-url", without_credentials(arguments.value("--index-url"))};
  for (const std::string& folder : arguments.values("--find-links"))
    options.insert(options.end(), {"--find-links", without_credentials(folder)});
  return options;
}

InstallerSetup installer_setup_for(const Machine& machine, SetupRequest request, const Arguments& arguments) {
  const bool is_offline = arguments.has("--offline");
  request.has_named_index = arguments.has("--index-url") || is_offline;
  InstallerSetup setup = read_installer_setup(machine, request);
  IndexSettings& settings = setup.indexes;
  if (arguments.has("--index-url"))
    settings.indexes = {release_location("--index-url", arguments.value("--index-url"))};
  for (const std::string& given : arguments.values("--find-links"))
    settings.find_links.push_back(release_location("--find-links", given));
  settings.offline |= is_offline;
  CommandOptions& commands = setup.rules.commands;
  commands.given = installer_options_for(arguments);
  if (is_offline && arguments.has("--find-links")) commands.given.emplace_back("--no-index");
  if (request.has_named_index) commands.secret_index.reset();
  return setup;
}

Releases::Releases(const Machine& machine, const PythonEnvironment* environment, const Arguments& arguments)
    : Releases(machine, environment,
               installer_setup_for(machine, request_for(machine, environment), arguments)) {}

Releases::Releases(const Machine& machine, const PythonEnvironment* environment, InstallerSetup setup)
    : rules(std::move(setup.rules)),
      client(std::move(setup.indexes), machine.variables, fetching_python(machine, environment)) {}

void follow_install_rules(const Machine& machine, std::span<const Target> targets, const Arguments& arguments,
                          Report& report) {
  for (const Target& target : targets) {
    if (!target.python || !has_install_commands(report, *target.python)) continue;
    const InstallerSetup setup =
        installer_setup_for(machine, request_for(machine, &*target.python), arguments);
    put_remedies_under_rules(setup.rules, *target.python, report);
  }
}

RepairSources repair_sources(const Machine& machine, const Target& target, const Releases& releases) {
  RepairSources sources{.releases = releases.client, .rules = releases.rules};
  if (!target.python) return sources;
  sources.wheels = probe_wheel_target(machine, *target.python);
  const Interpreter& python = target.python->interpreter;
  sources.probe = [name = python.is_assumed ? target.path : python.path](const Machine& changed) {
    return probe_target(changed, name);
  };
  if (terminal_of(Stream::error).columns > 1) sources.progress = show_search;
  return sources;
}

void advise_from_releases(const Machine& machine, const std::vector<Target>& targets,
                          const CheckOptions& options, const Arguments& arguments, Report& report) {
  if (!names_releases(arguments)) return;
  for (const Target& target : targets) {
    const Releases releases(machine, target.python ? &*target.python : nullptr, arguments);
    if (target.kind != Target::Kind::python || report.count(Severity::error) == 0) continue;
    add_advice(choose_repair(machine, target, options, repair_sources(machine, target, releases)),
               label_among(targets, target), report);
  }
}

}  // namespace stackmend
