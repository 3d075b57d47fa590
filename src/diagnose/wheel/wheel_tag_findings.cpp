// Where a wheel's name promises more than its contents keep.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/wheel/wheel_check.h"
#include "knowledge/windows_facts.h"
#include "simulate/dyld/macho_library.h"
#include "simulate/elf/elf_library.h"

namespace stackmend::python {
namespace {

class TagJudge {
 public:
  TagJudge(const Context& context, const WheelName& name, Causes& causes)
      : m_context(context),
        m_name(name),
        m_wheel(context.packages().packages().front()),
        m_python(context.world.environment.interpreter),
        m_libraries(libraries_in_wheel(context)),
        m_causes(causes) {
    for (const SimulatedProcess& simulated : context.simulation.processes()) {
      for (const Module* module : simulated.process->modules()) {
        if (module->kind == Module::Kind::extension) m_imported.insert(module->path);
      }
    }
  }

  void judge() {
    judge_name();
    judge_platform();
    judge_python();
    judge_system_version();
    judge_numpy();
  }

 private:
  void add(Code code, bool is_error, std::string summary, Evidence evidence, std::string remedy) const {
    m_causes.push_back({.finding = {.code = code,
                                    .severity = is_error ? Severity::error : Severity::warning,
                                    .subject = m_wheel.name,
                                    .summary = summary,
                                    .evidence = {std::move(evidence)},
                                    .remedies = {{std::move(remedy)}}},
                        .key = summary,
                        .rank = Rank::metadata});
  }

  void judge_name() const {
    const Evidence metadata{.text = "the metadata", .path = m_wheel.record + "/METADATA"};
    if (m_wheel.key != m_name.name || Version::parse(m_wheel.version) != Version::parse(m_name.version)) {
      add(Code::corrupt_file, true,
          compose("the file is named for {} {}, and holds {}", m_name.name, m_name.version, m_wheel.label()),
          metadata, "build it under its own name; installers refuse a renamed wheel");
    }
    if (m_context.packages().python_meets(m_wheel.requires_python) == false) {
      add(Code::requirement_conflict, true,
          compose("{} requires Python {}, so {} will not install it", m_wheel.label(),
                  m_wheel.requires_python, m_python.short_version()),
          metadata, "make Requires-Python and the Python that it is built for agree");
    }
    const std::string stated = m_context.files().read_text(m_wheel.record + "/WHEEL").value_or("");
    if (!contains(stated, "Wheel-Version:")) {
      add(Code::corrupt_file, true, m_wheel.label() + " has no WHEEL file with a Wheel-Version",
          {.text = "installers need it here", .path = m_wheel.record}, "build the wheel again");
    }
  }

  void judge_platform() const {
    if (m_name.platforms.front() != "any" || m_imported.empty()) return;
    const auto is_for_other_system = [&](const RecordedFile& file) {
      return m_context.os() == Os::windows ? file.path.ends_with(".so") : file.path.ends_with(".pyd");
    };
    const std::string& extension = *m_imported.begin();
    const std::string stem(before(file_name(extension), "."));
    const bool has_fallback = m_context.files().is_file(join_path(parent_path(extension), stem + ".py"));
    if (has_fallback || std::any_of(m_wheel.files.begin(), m_wheel.files.end(), is_for_other_system)) return;
    add(Code::wrong_architecture, true,
        compose("{} is tagged for any platform, and imports {}, which is for {} only", m_wheel.label(),
                file_name(extension), label_of(m_context.os())),
        {.text = "a compiled extension", .path = extension},
        "tell the build that the package has extensions, so that the wheel gets this platform's tags");
  }

  bool is_for_one_python(const LibraryFile& file) const {
    const std::vector<std::string_view>& needed = file.library->needed();
    const std::string& suffix = m_python.extension_suffixes.front();
    return (file.path.ends_with(suffix) && std::count(suffix.begin(), suffix.end(), '.') > 1) ||
           std::any_of(needed.begin(), needed.end(),
                       [](std::string_view name) { return contains(python_of_dll(lower(name)), "."); });
  }

  void judge_python() const {
    const bool is_for_many = m_name.abis.front() == "abi3" || m_name.pythons.front().starts_with("py");
    for (const LibraryFile* file : m_libraries) {
      if (!is_for_many || m_name.platforms.front() == "any" || !m_imported.contains(file->path) ||
          !is_for_one_python(*file))
        continue;
      const std::string stem = join_path(parent_path(file->path), before(file_name(file->path), ".")) + ".";
      if (std::count_if(m_wheel.files.begin(), m_wheel.files.end(), [&](const RecordedFile& each) {
            return each.path.starts_with(stem) && !each.path.ends_with(".pyi");
          }) > 1)
        continue;
      add(Code::python_abi, true,
          compose("{} is tagged {}-{}, for several Pythons, and {} works with {} only", m_wheel.label(),
                  m_name.pythons.front(), m_name.abis.front(), file_name(file->path),
                  m_python.short_version()),
          {.text = "is named for that Python, or linked to it", .path = file->path},
          "build it for the stable ABI, or tag the wheel for that one Python");
      return;
    }
  }

  std::optional<Version> system_version_of(const Library& library) const {
    std::optional<Version> newest;
    if (m_context.os() == Os::macos)
      return Version::parse(version_text(as_macho(library).image().minimum_os));
    for (const ElfVersionNeed& need : elf_of(library).version_needs) {
      if (!need.weak) newest = std::max(newest, Version::parse(after(need.version, "GLIBC_")));
    }
    return newest;
  }

  void judge_system_version() const {
    std::optional<Platform> oldest;
    for (const std::string& tag : m_name.platforms) {
      const std::optional<Platform> platform = parse_platform_tag(tag);
      if (platform && platform->tag_version() && (!oldest || platform->tag_version() < oldest->tag_version()))
        oldest = platform;
    }
    if (!oldest) return;
    const LibraryFile* neediest = nullptr;
    std::optional<Version> needed;
    for (const LibraryFile* file : m_libraries) {
      const std::optional<Version> version = system_version_of(*file->library);
      if (version > needed) std::tie(neediest, needed) = std::pair(file, version);
    }
    const bool is_mac = m_context.os() == Os::macos;
    // No Python that is still in use runs on anything older.
    const Version floor = *Version::parse(!is_mac                              ? "2.17"
                                          : m_python.architecture == "aarch64" ? "11"
                                                                               : "10.15");
    if (!needed || (!oldest->is_musl && needed <= std::max(*oldest->tag_version(), floor))) return;
    const std::string system = is_mac ? "macOS" : "glibc";
    // dyld often loads a file that was built for a later macOS.
    add(Code::os_too_old, !is_mac && !m_imported.empty(),
        compose("{} is tagged for {} {}, and {} needs {} {}", m_wheel.label(),
                oldest->is_musl ? "musl" : system, oldest->tag_version()->text(), file_name(neediest->path),
                system, needed->text()),
        {.text = "asks for the most", .path = neediest->path},
        "build it on, or for, the system that the tag names, or raise the tag");
  }

  void judge_numpy() const {
    const std::vector<Requirement>& requirements = m_context.packages().requirements_of(m_wheel);
    const auto is_numpy = [](const Requirement& each) { return each.key() == "numpy"; };
    const auto rules_out_2 = [&](const Requirement& each) {
      return is_numpy(each) && meets_specifier("2.0.2", each.specifier) == false;
    };
    if (m_python.version < Version::parse("3.9") ||
        std::none_of(requirements.begin(), requirements.end(), is_numpy) ||
        std::any_of(requirements.begin(), requirements.end(), rules_out_2))
      return;
    for (const LibraryFile* file : m_libraries) {
      if (!is_built_for_numpy_1(*file->library)) continue;
      return add(Code::numpy_abi, false,
                 m_wheel.label() + " was built for NumPy 1, and lets installers choose NumPy 2",
                 {.text = "compiled against NumPy 1's headers", .path = file->path},
                 "build it against NumPy 2, which serves both, or require numpy<2");
    }
  }

  const Context& m_context;
  const WheelName& m_name;
  const Package& m_wheel;
  const Interpreter& m_python;
  std::vector<const LibraryFile*> m_libraries;
  std::set<std::string> m_imported;  // the extensions that an import reaches
  Causes& m_causes;
};

}  // namespace

void check_wheel_tags(const Context& context, const WheelName& name, Causes& causes) {
  TagJudge(context, name, causes).judge();
}

}  // namespace stackmend::python
