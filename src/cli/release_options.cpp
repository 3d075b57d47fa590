#include "cli/release_options.h"

#include "base/format.h"
#include "base/path.h"
#include "cli/output.h"
#include "formats/url.h"
#include "host/disk_view.h"
#include "probe/plan_machine.h"
#include "probe/target.h"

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

// One line that is written over.
void show_search(const std::string& what) {
  const size_t columns = terminal_of(Stream::error).columns;
  const std::string line = what.empty() ? "" : "looking at " + what;
  write_to(Stream::error,
           "\r\033[K" + page_for(Stream::error).write(line.substr(0, columns - 1), Ink::faint).text());
}

void add_advice(const RepairPlan& plan, const std::string& prefix, const Arguments& arguments,
                Report& report) {
  for (const Finding& mended : plan.mended) {
    Remedy remedy = mended.remedies.front();
    for (Action& action : remedy.actions) {
      if (auto* install = std::get_if<InstallPackages>(&action))
        install->options = installer_options_for(arguments);
    }
    for (Finding& finding : report.findings) {
      if (finding.code == mended.code && finding.summary == prefix + mended.summary)
        put_first(finding, remedy);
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

std::unique_ptr<IndexClient> open_releases(const Machine& machine, const PythonEnvironment* environment,
                                           const Arguments& arguments) {
  IndexSettings settings = read_index_settings(machine, environment);
  if (arguments.has("--index-url")) {
    settings.logins.insert(settings.logins.end(), settings.indexes.begin(), settings.indexes.end());
    settings.indexes = {release_location("--index-url", arguments.value("--index-url"))};
  }
  for (const std::string& given : arguments.values("--find-links"))
    settings.find_links.push_back(release_location("--find-links", given));
  settings.offline = arguments.has("--offline");
  const bool may_run_python =
      environment != nullptr && !machine.is_foreign && !environment->interpreter.is_assumed;
  return std::make_unique<IndexClient>(std::move(settings), machine.variables,
                                       may_run_python ? environment->interpreter.path : "");
}

RepairSources repair_sources(const Machine& machine, const Target& target, const ReleaseSource& releases) {
  RepairSources sources{.releases = releases};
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
    const std::unique_ptr<IndexClient> releases =
        open_releases(machine, target.python ? &*target.python : nullptr, arguments);
    if (target.kind != Target::Kind::python || report.count(Severity::error) == 0) continue;
    add_advice(choose_repair(machine, target, options, repair_sources(machine, target, *releases)),
               summary_prefix(targets, target), arguments, report);
  }
}

}  // namespace stackmend
