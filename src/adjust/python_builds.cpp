// Python's side: build isolation, the releases of build tools, and a source directory that shadows.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"

namespace stackmend::adjust {
namespace {

bool has_module_in(const FailureContext& failure, const std::string& directory, const std::string& name) {
  return failure.files.is_file(join_path(directory, name + "/__init__.py")) ||
         failure.files.is_file(join_path(directory, name + ".py"));
}

bool is_installed(const FailureContext& failure, const std::string& module) {
  if (failure.python == nullptr || module.empty()) return false;
  const std::vector<PathEntry>& path = failure.python->search_path;
  return std::any_of(path.begin(), path.end(), [&](const PathEntry& entry) {
    return entry.origin != PathEntry::Origin::working_directory &&
           entry.directory != failure.invocation.directory && has_module_in(failure, entry.directory, module);
  });
}

// pip 25.3 has a file of its own for builds. Its general one reached them only until then.
Strings constraint_variables(const FailureContext& failure) {
  if (failure.tools.uses("uv")) return {"UV_BUILD_CONSTRAINT"};
  if (failure.python != nullptr && failure.tools.direct() == "pip") {
    for (const Package& package : failure.python->packages) {
      if (package.key != "pip") continue;
      return {Version::parse(package.version) >= Version::parse("25.3") ? "PIP_BUILD_CONSTRAINT"
                                                                        : "PIP_CONSTRAINT"};
    }
  }
  if (failure.tools.uses("pip") || failure.tools.uses("build"))
    return {"PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"};
  return {"PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT", "UV_BUILD_CONSTRAINT"};
}

bool is_isolation_switch(const std::string& word) {
  return is_one_of(word, {"--no-build-isolation", "--no-isolation"});
}

// Before a `--`, after which it would be a name.
void add_option(Invocation& invocation, const std::string& option) {
  Strings& words = invocation.arguments;
  if (!includes(words, option)) words.insert(std::find(words.begin(), words.end(), "--"), option);
}

}  // namespace

bool switch_isolation(FailureContext& failure) {
  const std::string module(before(failure.clue().subject, "."));
  const Strings& words = failure.tools.words();
  const bool is_off = std::any_of(words.begin(), words.end(), is_isolation_switch);
  const bool has_module = is_installed(failure, module);
  const std::string& tool = failure.tools.direct();
  Invocation changed = failure.invocation;
  if (!has_module && is_one_of(tool, {"pip", "uv", "build"}) && (is_off || module == "wheel")) {
    std::erase_if(changed.arguments, is_isolation_switch);
    if (!is_off && tool == "pip") add_option(changed, "--use-pep517");
    return failure.offer(
        {"build in isolation, where the package's build requirements get installed", "", changed});
  }
  if (is_off || !has_module || failure.fault.finding.code != Code::build_isolation) return false;
  if (is_one_of(tool, {"pip", "build"}) || (tool == "uv" && !includes(words, "run"))) {
    add_option(changed, tool == "build" ? "--no-isolation" : "--no-build-isolation");
  } else {
    // pip reads this one the wrong way round.
    if (!failure.tools.uses("uv")) changed.variables["PIP_NO_BUILD_ISOLATION"] = "0";
    if (!failure.tools.uses("pip")) changed.variables["UV_NO_BUILD_ISOLATION"] = "1";
  }
  return failure.offer({compose("build without isolation, against the installed {}", module), "", changed});
}

bool pin_build_tool(FailureContext& failure) {
  const Strings& words = failure.tools.words();
  const bool may_install =
      failure.tools.direct().empty() || is_one_of(failure.tools.direct(), {"pip", "uv", "build"});
  if (!may_install || std::any_of(words.begin(), words.end(), is_isolation_switch)) return false;
  for (const BuildPins& row : adjustment_facts().pins) {
    if (!failure.says(row.says) || (!row.code.empty() && row.code != name_of(failure.clue().code))) continue;
    for (const std::string& pin : row.pins) {
      Invocation changed = failure.invocation;
      add_once(changed.pins, pin);
      changed.pin_variables = constraint_variables(failure);
      if (failure.offer({"build with " + pin, "by " + join(changed.pin_variables, " and "), changed}))
        return true;
    }
  }
  return false;
}

bool leave_source_directory(FailureContext& failure) {
  const std::string name(before(failure.fault.finding.subject, "."));
  if (!is_installed(failure, name)) return false;
  const std::string goal = "import the installed " + name;
  const Invocation& now = failure.invocation;
  Invocation changed = now;
  // This keeps relative paths as they are, so it comes first.
  if (failure.python->interpreter.version >= Version::parse("3.11"))
    changed.variables["PYTHONSAFEPATH"] = "1";
  if (failure.offer({goal, "by PYTHONSAFEPATH", changed})) return true;

  changed = now;
  while (changed.directory != "/" && has_module_in(failure, changed.directory, name))
    changed.directory = parent_path(changed.directory);
  const bool runs_script =
      failure.tools.direct() == "python" && !includes(now.arguments, "-c") && !includes(now.arguments, "-m");
  for (size_t i = 0; i < now.arguments.size(); ++i) {
    const std::string& word = now.arguments[i];
    const bool is_name = i == 0 ? !contains(word, "/") : word.empty() || now.arguments[i - 1] == "-m";
    if (!is_name && failure.files.status(join_path(now.directory, word)).kind != FileKind::absent)
      changed.arguments[i] = normal_path(join_path(now.directory, word));
  }
  if (!runs_script && changed.directory != now.directory &&
      failure.offer({goal, "from " + changed.directory, changed}))
    return true;

  // A script's own directory comes first on sys.path wherever it is started.
  if (failure.tools.direct() != "python" || failure.python->interpreter.is_python2()) return false;
  changed = now;
  changed.arguments.insert(changed.arguments.begin() + static_cast<long>(failure.tools.program_index()) + 1,
                           "-I");
  return failure.offer({goal, "in Python's isolated mode", changed});
}

}  // namespace stackmend::adjust
