// Faults of the environment itself, before any import.
#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "diagnose/python/context.h"

namespace stackmend::python {
namespace {

Cause invalid_path(std::string subject, std::string summary, Evidence evidence, Remedy remedy) {
  return {.finding = {.code = Code::env_path_invalid,
                      .subject = subject,
                      .summary = std::move(summary),
                      .evidence = {std::move(evidence)},
                      .remedies = {std::move(remedy)}},
          .key = "path " + subject,
          .rank = Rank::interpreter};
}

void check_base(const Context& context, Causes& causes) {
  const Interpreter& python = context.world.environment.interpreter;
  const std::string home(
      python.os == Os::windows ? "" : before(context.world.machine.variable("PYTHONHOME"), ":"));
  const LibraryFile& program = context.world.libraries.open(python.program());
  const Remedy make_again{
      compose("install Python {} again, or make the environment anew and install its packages again",
              python.short_version())};
  if (python.standard_library.empty()) {
    const std::string missing =
        program.kind == FileKind::file ? "its standard library" : context.files().real_path(python.program());
    causes.push_back(invalid_path(
        python.prefix,
        context.world.environment.kind != PythonEnvironment::Kind::venv
            ? compose("{} has lost its standard library", python.path)
            : compose("the Python {} that this venv was made from is gone: {} does not exist",
                      python.short_version(), missing),
        context.world.environment.kind != PythonEnvironment::Kind::venv
            ? Evidence{"looked for Lib/os.py and for a zip beside it"}
            : Evidence{.text = "names the installation as `home`", .path = python.prefix + "/pyvenv.cfg"},
        make_again));
    causes.back().finding.effect = "Python itself does not start";
  } else if (!home.empty() && !is_inside(python.standard_library, context.files().real_path(home))) {
    causes.push_back(invalid_path("PYTHONHOME",
                                  compose("PYTHONHOME names {}, which has no standard library for Python {}",
                                          home, python.short_version()),
                                  {"PYTHONHOME=" + home},
                                  {"unset PYTHONHOME", true, {SetVariable{"PYTHONHOME"}}}));
    causes.back().finding.effect = "Python stops at its start with `No module named 'encodings'`";
  } else if (program.library != nullptr && !program.library->bytes().starts_with("#!") &&
             !context.world.system.accepts(program)) {
    causes.push_back(describe_unfit_file(program, context.loading()));
    causes.back().rank = Rank::interpreter;
  }
}

// A venv made from `python3` follows that link when the system moves on to the next version.
void check_venv_version(const Context& context, Causes& causes) {
  const PythonEnvironment& environment = context.world.environment;
  const Interpreter& python = environment.interpreter;
  const Strings sites = context.files().glob(python.prefix + "/lib/python*/site-packages");
  const auto is_own = [&](const std::string& site) {
    return contains(site, "/lib/python" + python.short_version());
  };
  if (environment.kind != PythonEnvironment::Kind::venv || python.os == Os::windows || sites.empty() ||
      std::any_of(sites.begin(), sites.end(), is_own))
    return;
  const std::string_view made_for = file_name(parent_path(sites.front())).substr(6);
  causes.push_back(
      invalid_path(python.prefix,
                   compose("this venv was made for Python {}, and its interpreter is now {}", made_for,
                           python.short_version()),
                   {.text = "its packages, which the interpreter no longer looks at", .path = sites.front()},
                   {"make the environment anew, and install its packages again"}));
  causes.back().finding.code = Code::python_abi;
}

// Windows' embedded Python looks only where its ._pth file says, whatever pip has installed.
void check_embedded_site(const Context& context, Causes& causes) {
  const PythonEnvironment& environment = context.world.environment;
  if (!environment.is_isolated) return;
  const std::string site =
      CaseBlindFinder(context.files()).spelling(environment.interpreter.prefix + "/Lib/site-packages");
  const Listing listing = context.files().list(site).value_or(Listing());
  const auto is_record = [](const DirectoryEntry& entry) { return entry.name.ends_with(".dist-info"); };
  const auto is_site = [&](const PathEntry& entry) { return entry.directory == site; };
  const auto count = static_cast<size_t>(std::count_if(listing.begin(), listing.end(), is_record));
  if (count == 0 || std::any_of(environment.search_path.begin(), environment.search_path.end(), is_site))
    return;
  causes.push_back(
      invalid_path("._pth",
                   compose("this Python's ._pth file leaves Lib\\site-packages off sys.path, with its {}",
                           count_of(count, "package")),
                   {.text = "is not searched", .path = site},
                   {"add the line `import site` to the ._pth file beside python.exe"}));
  causes.back().finding.effect = "every import of an installed package fails with `No module named`";
}

void check_unix_site(const Context& context, Causes& causes) {
  const Interpreter& python = context.world.environment.interpreter;
  const std::string site = compose("{}/lib/python{}/site-packages", python.prefix, python.short_version());
  if (python.os != Os::windows || !context.files().is_directory(site)) return;
  causes.push_back(invalid_path(
      python.prefix,
      "this prefix was made on another system: its pure Python packages are not in Lib\\site-packages",
      {.text = "holds them, and is taken to be on sys.path", .path = site},
      {"move them to Lib\\site-packages before the environment is used on Windows"}));
  causes.back().finding.severity = Severity::warning;
}

}  // namespace

Causes check_interpreter(const Context& context) {
  Causes causes;
  if (context.world.environment.interpreter.is_assumed) return causes;
  check_base(context, causes);
  check_venv_version(context, causes);
  check_embedded_site(context, causes);
  check_unix_site(context, causes);
  return causes;
}

void check_dead_entries(const Context& context, Causes& causes) {
  const PythonEnvironment& environment = context.world.environment;
  const auto add = [&](const std::string& directory, const Package* owner, const std::string& named_in) {
    const bool is_editable = owner != nullptr && !owner->editable_project.empty();
    // A package's own .pth file may name a directory in case it ever exists.
    if (owner != nullptr && !is_editable) return;
    const std::string subject = is_editable ? owner->name : std::string(file_name(named_in));
    Cause cause = invalid_path(
        subject,
        compose("{} points to {}, which does not exist",
                is_editable ? "the editable install of " + owner->label() : subject, directory),
        {.text = "names the directory", .path = named_in},
        {is_editable ? compose("install {} again from where its source lies now (pip install -e DIRECTORY)",
                               owner->name)
                     : "remove that line"});
    cause.rank = is_editable ? Rank::fatal : Rank::metadata;
    if (!is_editable || !context.simulation.covers_everything())
      cause.finding.severity = is_editable ? Severity::warning : Severity::note;
    if (is_editable)
      absorb(cause, causes, [&](const Cause& other) { return includes(owner->top_level, other.missing); });
    causes.push_back(std::move(cause));
  };
  for (const auto& [directory, pth] : environment.dead_path_entries)
    add(directory, context.packages().owner_of(pth), pth);
  for (const auto& [name, location] : environment.mapped_modules) {
    const Package* owner = context.packages().owner_of(location);
    const bool exists = context.files().is_directory(location) || context.files().is_file(location + ".py") ||
                        context.world.finder.find(name).exists();
    if (!exists && owner != nullptr) add(location, owner, owner->record);
  }
}

}  // namespace stackmend::python
