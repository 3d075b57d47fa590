#include "probe/neighbours.h"

#include "base/drive_path.h"
#include "base/path.h"
#include "formats/package_metadata.h"
#include "locate/programs.h"
#include "probe/interpreter.h"
#include "probe/search_path.h"

namespace stackmend {
namespace {

using Role = NeighbourPython::Role;

// The interpreter in a script's `#!` line, or in the `'''exec' PATH` line that installers use for long paths.
std::string interpreter_of_script(const Machine& machine, const std::string& script) {
  const std::optional<MappedFile> mapped = machine.files.map(script);
  if (!mapped || !mapped->bytes.starts_with("#!")) return "";
  const std::string_view head = mapped->bytes.substr(2, 4096);
  const std::string_view wrapped = trim(before(after(head, "'''exec' "), " \"$0\""));
  if (wrapped.size() > 2 && (wrapped[0] == '"' || wrapped[0] == '\''))
    return std::string(wrapped.substr(1, wrapped.size() - 2));
  const std::vector<std::string_view> words = split_words(wrapped.empty() ? before(head, "\n") : wrapped);
  if (words.size() > 1 && file_name(words[0]) == "env") return find_on_path(machine, words[1]);
  return words.empty() ? "" : std::string(words[0]);
}

void add_neighbour(const Machine& machine, NeighbourPython neighbour,
                   std::vector<NeighbourPython>& neighbours) {
  if (!neighbour.interpreter.starts_with('/') || !is_python_name(file_name(neighbour.interpreter))) return;
  neighbour.interpreter = resolve_shim(machine, neighbour.interpreter);
  if (machine.files.is_file(neighbour.interpreter)) {
    std::optional<PythonEnvironment> other = probe_interpreter(machine, neighbour.interpreter);
    if (!other) return;
    probe_search_path(machine, *other);
    neighbour.identity = other->interpreter.identity();
    for (const PathEntry& entry : other->search_path) {
      if (entry.origin == PathEntry::Origin::site || entry.origin == PathEntry::Origin::user_site) {
        neighbour.site_directories.push_back(entry.directory);
      }
    }
  }
  neighbours.push_back(std::move(neighbour));
}

// In the order in which Jupyter prefers a kernel's name: an active environment's directory before the user's.
Strings jupyter_directories(const Machine& machine, const std::string& prefix) {
  Strings directories = split_directory_list(machine.variable("JUPYTER_PATH"));
  directories.push_back(prefix + "/share/jupyter");
  directories.push_back(machine.variable("JUPYTER_DATA_DIR"));
  directories.push_back(machine.variable("HOME") + "/.local/share/jupyter");
  directories.insert(directories.end(), {"/usr/local/share/jupyter", "/usr/share/jupyter"});
  std::erase_if(directories, [](const std::string& directory) { return !directory.starts_with('/'); });
  return directories;
}

}  // namespace

std::vector<NeighbourPython> probe_neighbours(const Machine& machine, const std::string& prefix) {
  std::vector<NeighbourPython> neighbours;
  const auto first_on_path = [&](const std::string& command) {
    const std::string path = find_on_path(machine, command);
    return path.empty() ? find_on_path(machine, command + "3") : path;
  };
  const std::string python = first_on_path("python");
  add_neighbour(machine, {Role::python_command, std::string(file_name(python)), python, python}, neighbours);
  if (const std::string pip = first_on_path("pip"); !pip.empty()) {
    const std::string interpreter = interpreter_of_script(machine, resolve_shim(machine, pip));
    add_neighbour(machine, {Role::pip_command, std::string(file_name(pip)), pip, interpreter}, neighbours);
  }
  Strings seen;
  for (const std::string& directory : jupyter_directories(machine, prefix)) {
    for (const std::string& spec : machine.files.glob(directory + "/kernels/*/kernel.json")) {
      const std::string name(file_name(parent_path(spec)));
      const std::string interpreter = parse_kernel_interpreter(machine.files.read_text(spec).value_or(""));
      // A bare `python` in a kernel means the interpreter that runs Jupyter.
      if (includes(seen, name) || !interpreter.starts_with('/')) continue;
      seen.push_back(name);
      add_neighbour(machine, {Role::jupyter_kernel, name, spec, interpreter}, neighbours);
    }
  }
  return neighbours;
}

}  // namespace stackmend
