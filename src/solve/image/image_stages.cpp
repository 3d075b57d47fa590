#include "solve/image/image_stages.h"

#include "base/format.h"
#include "base/os.h"
#include "base/path.h"
#include "knowledge/image_rows.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

using DockerVariables = std::map<std::string, std::string>;

std::optional<Version> leading_version(std::string_view text) {
  return Version::parse(text.substr(0, text.find_first_not_of("0123456789.")));
}

// Of "python3.10" and "python=3.10".
std::optional<Version> python_named_by(std::string_view word) {
  if (!word.starts_with("python")) return std::nullopt;
  const std::optional<Version> version = leading_version(replace_all(after(word, "python"), "=", ""));
  return version && version->release().size() > 1 ? version : std::nullopt;
}

std::optional<Version> systems_python(const Knowledge& tables, const std::string& name_and_tag) {
  for (const ImageFactsRow* row : tables.rows<ImageFactsRow>()) {
    for (const std::string& entry : row->pythons) {
      if (contains(name_and_tag, before(entry, " "))) return Version::parse(after(entry, " "));
    }
  }
  return std::nullopt;
}

void read_image_tag(const ImageRow& row, const std::string& tag, BaseImage& image) {
  using TagStart = ImageRow::TagStart;
  image.is_nvidias = row.tag_is == TagStart::cuda;
  image.cuda = leading_version(image.is_nvidias ? tag : after(tag, "cuda"));
  if (contains(tag, "runtime")) image.flavour = BaseImage::Flavour::runtime;
  if (contains(tag, "devel")) image.flavour = BaseImage::Flavour::devel;
  image.cudnn_major = parse_number(before(after(tag, "cudnn"), "-"));
  // NVIDIA has left the number out since cuDNN 9.
  if (contains(tag, "cudnn") && !image.cudnn_major) image.cudnn_major = 9;
  image.is_musl = contains(tag, "alpine");
  const std::optional<Version> first = leading_version(tag);
  if (row.tag_is == TagStart::python && first && first->release().size() > 1) image.python = first;
  if (row.tag_is == TagStart::package && first && image.cuda)
    image.framework =
        compose("{}=={}+cu{}{}", row.package, first->text(), image.cuda->part(0), image.cuda->part(1));
  const bool should_name_cuda = image.is_nvidias || row.tag_is == TagStart::package;
  image.is_known = !contains(tag, "$") && (image.cuda || !should_name_cuda);
}

BaseImage base_image_named(const Knowledge& tables, const std::string& reference, size_t line) {
  BaseImage image{reference, line};
  std::string_view name = before(reference, "@");
  // A registry has a dot or a port in its name.
  if (contains(name, "/") && before(name, "/").find_first_of(".:") != std::string_view::npos)
    name = after(name, "/");
  if (name.starts_with("library/")) name = after(name, "/");
  const std::string tag(after(name, ":"));
  name = before(name, ":");
  for (const ImageRow* row : tables.rows<ImageRow>()) {
    if (!matches_any(row->names, name)) continue;
    read_image_tag(*row, tag, image);
    if (row->has_systems_python) image.python = systems_python(tables, std::string(name) + tag);
    break;
  }
  return image.is_known ? image : BaseImage{reference, line};
}

class StageReader {
 public:
  StageReader(const Knowledge& tables, const RequirementsReader& read_requirements,
              std::vector<Unknown>& unknown)
      : m_tables(tables), m_read_requirements(read_requirements), m_unknown(unknown) {}

  void read(const DockerInstruction& instruction) {
    m_line = instruction.line;
    const std::string& keyword = instruction.keyword;
    const std::vector<Strings> commands =
        split_commands(instruction.arguments, keyword == "FROM" ? m_global : variables());
    if (commands.empty()) return;
    if (keyword == "FROM") start_stage(commands.front(), instruction.flags);
    if (keyword == "ARG" || keyword == "ENV") set_variables(commands.front(), keyword == "ARG");
    if (stages.empty()) return;
    if (keyword == "COPY" || keyword == "ADD") note_copy(commands.front());
    if (keyword != "RUN") return;
    DockerVariables exported = variables();
    for (const Strings& command : commands) read_command(command, exported, /*depth=*/0);
  }

  std::vector<ImageStage> stages;

 private:
  struct StageState {
    DockerVariables variables;
    std::optional<Version> python;
    std::map<std::string, std::string>
        copied;  // paths in the build context, by the names that they were given
  };

  DockerVariables& variables() { return m_states.empty() ? m_global : m_states.back().variables; }

  void start_stage(const Strings& words, const Strings& flags) {
    const auto parent = std::ranges::find(stages, lower(words.front()), &ImageStage::name);
    const bool has_parent = parent != stages.end() && !words.front().empty();
    ImageStage stage =
        has_parent ? *parent : ImageStage{.base = base_image_named(m_tables, words.front(), m_line)};
    m_states.push_back(has_parent ? StageState(m_states[parent - stages.begin()])
                                  : StageState{.python = stage.base.python});
    stage.name = words.size() > 2 ? lower(words[2]) : "";
    for (const std::string& flag : flags) {
      if (flag.starts_with("--platform=linux/"))
        stage.architecture = normal_architecture(before(after(flag, "/"), "/"));
    }
    stages.push_back(std::move(stage));
  }

  void set_variables(const Strings& words, bool is_argument) {
    if (!is_argument && !contains(words.front(), "=")) {
      variables()[words.front()] = join({words.begin() + 1, words.end()}, " ");
      return;
    }
    for (const std::string& word : words) {
      if (contains(word, "=")) variables()[std::string(before(word, "="))] = after(word, "=");
      if (!contains(word, "=") && m_global.contains(word)) variables()[word] = std::string(m_global[word]);
    }
  }

  void note_copy(const Strings& words) {
    stages.back().copies_cuda |= contains(words.back(), "/cuda") || contains(words.back(), "cudnn");
    for (size_t i = 0; i + 1 < words.size(); ++i) {
      m_states.back().copied[std::string(file_name(words[i]))] = words[i];
      if (words.size() == 2) m_states.back().copied[std::string(file_name(words.back()))] = words[i];
    }
  }

  void read_command(Strings words, DockerVariables& exported, int depth) {
    const auto is_prefix = [](const std::string& word) {
      return contains(word, "=") || is_one_of(word, {"sudo", "env", "export", "then", "else", "do"});
    };
    while (!words.empty() && is_prefix(words.front())) {
      if (contains(words.front(), "="))
        exported[std::string(before(words.front(), "="))] = after(words.front(), "=");
      words.erase(words.begin());
    }
    if (words.empty()) return;
    const std::string program(file_name(words.front()));
    const auto verb = std::ranges::find(words, "install");
    const Strings head(words.begin(), verb);
    const Strings rest(verb == words.end() ? verb : verb + 1, words.end());
    if (is_one_of(program, {"sh", "bash"}) && words.size() > 2 && words[1].ends_with('c') && depth == 0) {
      for (const Strings& inner : split_commands(words[2], exported))
        read_command(inner, exported, depth + 1);
    } else if (verb != words.end() && (program.starts_with("pip") || includes(head, "pip"))) {
      read_pip_install(program, rest, exported);
    } else if (is_one_of(program, {"apt", "apt-get", "dnf", "yum", "zypper"})) {
      add_system_packages(rest);
    } else if (is_one_of(program, {"conda", "mamba", "micromamba", "pyenv", "uv"})) {
      // Which of several Pythons a later `pip` belongs to cannot be told.
      m_states.back().python.reset();
      add_system_packages(words);
    } else if (program == "nvcc") {
      stages.back().nvcc_lines.push_back(m_line);
    } else {
      note_installer(words);
    }
  }

  void note_installer(const Strings& words) {
    const bool is_run_by_shell = is_one_of(file_name(words.front()), {"sh", "bash"}) && words.size() > 1;
    const std::string name = lower(file_name(words[is_run_by_shell ? 1 : 0]));
    const bool installs = !includes(words, "-x") && !includes(words, "--extract-only");
    if (matches_glob("nvidia-linux-*.run", name) && installs)
      stages.back().system_packages.push_back({m_line, "nvidia-driver"});
    if (matches_glob("cuda_*.run", name)) stages.back().copies_cuda = true;
    if (contains(name, "conda") || contains(name, "forge")) m_states.back().python.reset();
  }

  void add_system_packages(const Strings& words) {
    std::optional<Version>& python = m_states.back().python;
    for (const std::string& word : words) {
      if (word.starts_with('-')) continue;
      stages.back().system_packages.push_back({m_line, std::string(before(word, "="))});
      const std::optional<Version> named = python_named_by(word);
      if (named && python && !named->has_same_minor(*python)) python.reset();
    }
  }

  void read_pip_install(const std::string& program, Strings words, DockerVariables& exported) {
    PipInstall install{.line = m_line, .python = python_named_by(replace_all(program, "pip", "python"))};
    if (!install.python) install.python = m_states.back().python;
    install.cmake_arguments = exported["CMAKE_ARGS"];
    for (const char* name :
         {"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"}) {
      if (exported.contains(name)) install.indexes.push_back(exported[name]);
    }
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string option(before(words[i], "="));
      if (!option.starts_with('-')) {
        add_requirement(words[i], install);
        continue;
      }
      install.has_no_deps |= option == "--no-deps";
      const bool takes_value = is_one_of(option, {"-r",
                                                  "--requirement",
                                                  "-i",
                                                  "--index-url",
                                                  "--extra-index-url",
                                                  "--index",
                                                  "-f",
                                                  "--find-links",
                                                  "-c",
                                                  "--constraint",
                                                  "-e",
                                                  "--editable",
                                                  "-t",
                                                  "--target",
                                                  "-C",
                                                  "--config-settings",
                                                  "--python",
                                                  "--torch-backend",
                                                  "--only-binary",
                                                  "--no-binary"});
      if (!takes_value) continue;
      std::string value(after(words[i], "="));
      if (value.empty() && i + 1 < words.size()) value = words[++i];
      read_pip_option(option, value, words, install);
    }
    stages.back().installs.push_back(std::move(install));
  }

  void add_requirement(const std::string& word, PipInstall& install) {
    if (!contains(word, "$")) return install.requirements.push_back(word);
    add_once(m_unknown,
             Unknown{compose("a part of what line {} installs", m_line), "only the build knows its value"});
  }

  // The lines of a file join the command's own words.
  void read_pip_option(const std::string& option, const std::string& value, Strings& words,
                       PipInstall& install) {
    if (is_one_of(option, {"-i", "--index-url", "--extra-index-url", "--index", "-f", "--find-links"}))
      install.indexes.push_back(value);
    if (option == "--torch-backend") install.indexes.push_back("https://download.pytorch.org/whl/" + value);
    if (is_one_of(option, {"-C", "--config-settings"})) install.cmake_arguments += " " + value;
    if (!is_one_of(option, {"-r", "--requirement"})) return;
    const auto copied = m_states.back().copied.find(std::string(file_name(value)));
    const std::optional<Strings> lines =
        m_read_requirements(copied != m_states.back().copied.end() ? copied->second : value);
    if (lines) words.insert(words.end(), lines->begin(), lines->end());
    if (!lines)
      add_once(m_unknown, Unknown{compose("what line {} installs from {}", m_line, value),
                                  "that file is not in the Dockerfile's directory"});
  }

  const Knowledge& m_tables;
  const RequirementsReader& m_read_requirements;
  std::vector<Unknown>& m_unknown;
  DockerVariables m_global;
  std::vector<StageState> m_states;  // one for each stage
  size_t m_line = 0;
};

}  // namespace

std::vector<ImageStage> read_image_stages(const Knowledge& tables,
                                          const std::vector<DockerInstruction>& instructions,
                                          const RequirementsReader& read_requirements,
                                          std::vector<Unknown>& unknown) {
  StageReader reader(tables, read_requirements, unknown);
  for (const DockerInstruction& instruction : instructions) reader.read(instruction);
  return std::move(reader.stages);
}

}  // namespace stackmend
