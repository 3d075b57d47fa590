#include "repair/wheel_tool.h"

#include "base/format.h"
#include "base/path.h"
#include "host/file_change.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

// What follows the interpreter to start a pip. Empty if there is none.
Strings pip_for(const FileView& files, const PythonEnvironment& environment, bool is_being_replaced) {
  const Interpreter& python = environment.interpreter;
  const bool has_its_own =
      std::any_of(environment.packages.begin(), environment.packages.end(), [&](const Package& each) {
        return each.key == "pip" && is_inside(each.directory, python.prefix) &&
               files.is_file(each.directory + "/pip/__main__.py");
      });
  if (has_its_own && !is_being_replaced) return {"-m", "pip"};
  Strings wheels = files.glob(python.standard_library + "/ensurepip/_bundled/pip-*.whl");
  // Debian and Fedora keep it apart.
  if (wheels.empty() && python.base_prefix == "/usr")
    wheels = files.glob("/usr/share/python*-wheels/pip-*.whl");
  if (!wheels.empty()) return {wheels.back() + "/pip"};
  for (const std::string& site :
       {python.standard_library + "/site-packages", python.base_prefix + "/lib/python3/dist-packages"}) {
    if (files.is_file(site + "/pip/__pip-runner__.py")) return {site + "/pip/__pip-runner__.py"};
  }
  return has_its_own ? Strings{"-m", "pip"} : Strings();
}

}  // namespace

WheelTool::WheelTool(const Machine& machine, const PythonEnvironment& environment,
                     const std::vector<PackageChange>& changes)
    : m_machine(machine), m_python(environment.interpreter.path) {
  const auto any_change = [&](const auto& holds) {
    return std::any_of(changes.begin(), changes.end(), holds);
  };
  const Strings pip = pip_for(machine.files, environment,
                              any_change([](const PackageChange& each) { return each.name == "pip"; }));
  const std::string uv =
      find_installer("uv", machine.variables,
                     {std::string(parent_path(machine.variable("UV"))),
                      environment.interpreter.prefix + "/bin", environment.interpreter.prefix + "/Scripts"});
  const bool is_uvs =
      any_change([](const PackageChange& each) { return each.installer.kind == Installer::Kind::uv; });
  m_is_uv = !uv.empty() && (is_uvs || pip.empty());
  if (m_is_uv) {
    m_command = {uv, "--no-config", "--no-progress"};
  } else if (!pip.empty()) {
    m_command = {m_python, "-B", "-E", "-s"};
    m_command.insert(m_command.end(), pip.begin(), pip.end());
  } else {
    throw RepairError(
        compose("{} has no pip, its Python bundles none, and uv is not on PATH; install one of the two",
                environment.interpreter.prefix));
  }
}

ChildRequest WheelTool::request_for(const Strings& arguments, const std::string& scratch) const {
  make_directories(scratch);
  ChildRequest request{.arguments = m_command,
                       .variables = variables_without(m_machine.variables, {"PIP_", "UV_"}),
                       .working_directory = scratch,
                       .time_limit = k_installer_time_limit};
  request.arguments.insert(request.arguments.end(), arguments.begin(), arguments.end());
  // When uv copies, it writes into a file that is in its way. From a cache on the same disk it links.
  request.variables.insert({{"UV_CACHE_DIR", scratch + "/uv"},
                            {"UV_LINK_MODE", "hardlink"},
                            {"UV_PYTHON_DOWNLOADS", "never"},
                            {"PIP_CONFIG_FILE", "/dev/null"},
                            {"PIP_DISABLE_PIP_VERSION_CHECK", "1"},
                            {"PIP_NO_INPUT", "1"},
                            {"PIP_USER", "0"},
                            {"PIP_CACHE_DIR", scratch + "/pip"}});
  request.variables["TMPDIR"] = scratch;
  request.variables["PYTHONDONTWRITEBYTECODE"] = "1";
  return request;
}

void WheelTool::build(const std::string& source, const std::string& directory, const std::string& scratch,
                      const ProcessVariables& index) const {
  ChildRequest request =
      request_for(m_is_uv ? Strings{"build", "--wheel", "--python", m_python, "--out-dir", directory, source}
                          : Strings{"wheel", "--no-deps", "--wheel-dir", directory, source},
                  scratch);
  for (const auto& [name, value] : index) request.variables[name] = value;
  run_installer(compose("building {}, {}", file_name(source), name()), request);
}

Strings WheelTool::resolve(const std::string& requirements, const std::string& scratch,
                           const ProcessVariables& index) const {
  constexpr std::chrono::minutes k_time_limit{5};
  ChildRequest request = request_for({"pip", "compile", "--python", m_python, "--no-header", "--no-annotate",
                                      "--only-binary", ":all:", requirements},
                                     scratch);
  request.time_limit = k_time_limit;
  for (const auto& [name, value] : index) request.variables[name] = value;
  const ChildResult result = run_child(request);
  Strings pins;
  for (const std::string_view line : split_lines(result.output)) {
    if (result.end.succeeded() && contains(line, "==")) pins.emplace_back(trim(line));
  }
  return pins;
}

void WheelTool::apply(const std::vector<PackageChange>& changes, const std::string& directory,
                      const std::string& scratch) const {
  Strings remove =
      m_is_uv ? Strings{"pip", "uninstall", "--python", m_python} : Strings{"uninstall", "--yes"};
  Strings install =
      m_is_uv ? Strings{"pip", "install", "--python", m_python, "--offline"} : Strings{"install"};
  // By name and not by path, which `pip freeze` would show from then on.
  install.insert(install.end(),
                 {"--force-reinstall", "--no-deps", "--no-index", "--find-links", directory, "--"});
  remove.emplace_back("--");
  for (const PackageChange& change : changes) {
    if (change.kind == PackageChange::Kind::remove) {
      remove.push_back(change.name);
    } else {
      install.push_back(change.name + "==" + change.file.version);
    }
  }
  if (remove.back() != "--") run_installer(name(), request_for(remove, scratch));
  if (install.back() == "--") return;
  const ChildResult result = run_child(request_for(install, scratch));
  if (result.end.succeeded()) return;
  // pip cannot remove a package whose list of files is lost, but it can put the same release over it.
  const bool are_all_put_back = std::all_of(changes.begin(), changes.end(), [](const PackageChange& each) {
    return each.kind != PackageChange::Kind::replace;
  });
  if (m_is_uv || !are_all_put_back || !contains(result.errors, "RECORD file"))
    throw RepairError(describe_failure(name(), result));
  *std::find(install.begin(), install.end(), "--force-reinstall") = "--ignore-installed";
  run_installer(name(), request_for(install, scratch));
}

}  // namespace stackmend
