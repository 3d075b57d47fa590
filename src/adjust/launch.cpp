#include "adjust/launch.h"

#include "adjust/tools.h"
#include "base/format.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/shell_quote.h"
#include "formats/url.h"
#include "knowledge/embedded.h"
#include "locate/programs.h"

namespace stackmend::adjust {
namespace {

// Each word after a space.
std::string script_words(const Strings& words) {
  std::string text;
  for (const std::string& word : words) text += " " + in_single_quotes(word);
  return text;
}

// Fills the {{blanks}} of a script in data/shell.
SupportFile script(std::string name, std::string_view source, const Variables& blanks) {
  std::string text;
  std::string_view rest = embedded_file(source);
  for (; contains(rest, "{{"); rest = after(after(rest, "{{"), "}}"))
    text.append(before(rest, "{{")).append(blanks.at(std::string(before(after(rest, "{{"), "}}"))));
  return {std::move(name), text.append(rest), true};
}

class Launcher {
 public:
  Launcher(Invocation invocation, const FileView& files, const std::string& store)
      : m_run(std::move(invocation)), m_files(files), m_store(store) {}

  Launch finish() {
    shim_compilers();
    hook_gcc();
    hook_clang();
    name_libraries();
    write_pins();
    m_run.preparations.push_back(m_run.arguments);
    return {m_run.preparations, m_run.variables, m_run.directory, m_support, m_run.new_directory};
  }

 private:
  // Returns their directory.
  std::string keep(std::string_view kind, std::vector<SupportFile> files) {
    Hasher digest("sha256");
    for (const SupportFile& file : files) digest.add(file.path + file.contents);
    std::string directory = compose("{}/{}-{:.12}", m_store, kind, digest.finish());
    for (SupportFile& file : files) {
      file.path = join_path(directory, file.path);
      m_support.push_back(std::move(file));
    }
    return directory;
  }

  SupportFile shim_for(const std::string& name, const std::string& compiler) const {
    const CompilerOptions& options = m_run.shimmed;
    if (name == "nvcc") {
      return script(name, "shell/nvcc_shim.in",
                    {{"compiler", script_words({compiler})},
                     {"refused", join(options.refused_architectures, "|")},
                     {"architecture", options.architecture},
                     {"options", script_words(options.nvcc)}});
    }
    return script(name, "shell/compiler_shim.in",
                  {{"compiler", script_words({compiler})},
                   {"c", script_words(contains(name, "++") ? options.cxx : options.c)},
                   {"cxx", script_words(options.cxx)},
                   {"fortran", script_words(options.fortran)},
                   {"link", script_words(options.link)}});
  }

  void shim_compilers() {
    if (m_run.shimmed == CompilerOptions()) return;
    Variables compilers = compilers_on_path(m_files, m_run.variable("PATH"));
    // One that a variable names by its path would get past PATH.
    Variables named;
    for (const std::string name : {"CC", "CXX", "FC", "CUDACXX"}) {
      const std::string path = m_run.variable(name);
      if (path.starts_with('/') && m_files.is_file(path)) compilers[named[name] = file_name(path)] = path;
    }
    std::erase_if(compilers, [&](const auto& each) {
      return each.first == "nvcc" ? !m_run.shimmed.is_for_nvcc() : !m_run.shimmed.is_for_host();
    });
    std::vector<SupportFile> shims;
    for (const auto& [name, path] : compilers) shims.push_back(shim_for(name, path));
    const std::string directory = keep("shim", std::move(shims));
    m_run.prepend_directory("PATH", directory);
    for (const auto& [variable, name] : named) {
      if (compilers.contains(name)) m_run.variables[variable] = join_path(directory, name);
    }
    if (!compilers.contains("nvcc")) return;
    // Builds take the directory above the nvcc on PATH for the toolkit.
    m_run.variables.try_emplace("CUDA_HOME", parent_path(parent_path(compilers["nvcc"])));
    if (m_run.gives_nvcc_to_make) m_run.arguments.push_back("NVCC=" + join_path(directory, "nvcc"));
  }

  // gcc looks for its own passes on COMPILER_PATH first.
  void hook_gcc() {
    const CompilerOptions& options = m_run.inside_gcc;
    Strings linker;
    for (const std::string& option : options.link) {
      if (!option.starts_with("-Wl,")) linker.push_back(option);
      for (const std::string_view word : split(after(option, "-Wl,"), ',')) {
        if (!word.empty()) linker.emplace_back(word);
      }
    }
    std::vector<SupportFile> hooks;
    for (const auto& [pass, words] : std::map<std::string, Strings>{
             {"cc1", options.c}, {"cc1plus", options.cxx}, {"f951", options.fortran}, {"collect2", linker}}) {
      if (!words.empty())
        hooks.push_back(
            script(pass, "shell/gcc_pass.in", {{"pass", pass}, {"options", script_words(words)}}));
    }
    if (!hooks.empty()) m_run.prepend_directory("COMPILER_PATH", keep("gcc", std::move(hooks)));
  }

  // clang's driver edits its own command line by this variable; `#` keeps it quiet.
  void hook_clang() {
    const CompilerOptions& options = m_run.inside_clang;
    Strings edits;
    for (const Strings* list : {&options.c, &options.cxx, &options.link}) {
      for (const std::string& option : *list) add_once(edits, "+" + option);
    }
    if (!options.link.empty()) edits.emplace_back("+-Wno-unused-command-line-argument");
    if (!edits.empty()) m_run.variables.try_emplace("CCC_OVERRIDE_OPTIONS", "#");
    m_run.append_words("CCC_OVERRIDE_OPTIONS", edits);
  }

  void name_libraries() {
    std::vector<SupportFile> scripts;
    for (const auto& [name, path] : m_run.link_names)
      scripts.push_back({name, compose("INPUT(\"{}\")\n", path)});
    if (!scripts.empty()) m_run.prepend_directory("LIBRARY_PATH", keep("lib", std::move(scripts)));
  }

  void write_pins() {
    if (m_run.pins.empty()) return;
    const std::string path =
        keep("pins", {{"constraints.txt", join(m_run.pins, "\n") + "\n"}}) + "/constraints.txt";
    // The installers split these variables at spaces.
    for (const std::string& name : m_run.pin_variables)
      m_run.append_words(name, {contains(path, " ") ? file_url(path) : path});
  }

  Invocation m_run;
  const FileView& m_files;
  const std::string& m_store;
  std::vector<SupportFile> m_support;
};

}  // namespace

Launch launch_of(const Invocation& invocation, const FileView& files, const std::string& store) {
  return Launcher(invocation, files, store).finish();
}

}  // namespace stackmend::adjust
