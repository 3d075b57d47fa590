#include "probe/rules/requirement_set.h"

#include "base/drive_path.h"
#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "formats/url.h"

namespace stackmend {
namespace {

class RequirementReader {
 public:
  explicit RequirementReader(const Machine& machine) : m_machine(machine) {}

  void read_file(const std::string& path, bool is_constraint, const std::string& named_at) {
    constexpr size_t k_most_files = 100;
    if (includes(m_files, std::pair(path, is_constraint))) return;
    m_files.emplace_back(path, is_constraint);
    if (m_files.size() > k_most_files) throw InputError(named_at + "too many files include each other");
    const std::optional<std::string> text = m_machine.files.read_text(path);
    if (text) return read_text(*text, path, std::string(parent_path(path)), is_constraint);
    const FileKind kind = m_machine.files.status(path).kind;
    std::string_view cause = kind == FileKind::absent ? "does not exist" : "cannot be read";
    if (kind == FileKind::directory) cause = "is a directory, not a file";
    throw InputError(compose("{}{} {}", named_at, path, cause));
  }

  void read_text(std::string_view text, const std::string& name, const std::string& base,
                 bool is_constraint) {
    for (RequirementsLine& parsed : parse_requirements_file(text, m_machine.variables)) {
      Declaration line{std::move(parsed), name, is_constraint};
      const std::string place = compose("{}:{}: ", name, line.number);
      if (line.kind == RequirementsLine::Kind::invalid) throw InputError(place + line.value);
      if (line.kind == RequirementsLine::Kind::requirement) {
        set.requirements.push_back(std::move(line));
      } else if (is_one_of(line.option, {"--requirement", "--constraint"})) {
        include(std::move(line), base, place);
      } else {
        if (line.option == "--find-links") line.value = place_of_links(line.value, base);
        set.options.push_back(std::move(line));
      }
    }
  }

  RequirementSet set;

 private:
  void include(Declaration line, const std::string& base, const std::string& place) {
    const std::optional<Url> url = Url::parse(line.value);
    if (url && url->scheme != "file") return set.remote_files.push_back(std::move(line));
    const std::string path =
        absolute_location(m_machine, base, url ? percent_decoded(url->path) : line.value);
    const bool is_constraint = line.option == "--constraint";
    if (is_constraint && !line.is_constraint) add_once(set.constraint_files, path);
    read_file(path, is_constraint, place);
  }

  // Beside the file if it is there, as pip has it.
  std::string place_of_links(const std::string& location, const std::string& base) const {
    const std::string beside = absolute_location(m_machine, base, location);
    const bool is_there = contains(beside, "://") || m_machine.files.status(beside).kind != FileKind::absent;
    return is_there ? beside : absolute_location(m_machine, m_machine.working_directory, location);
  }

  const Machine& m_machine;
  std::vector<std::pair<std::string, bool>> m_files;
};

}  // namespace

RequirementSet read_requirement_set(const Machine& machine, const std::string& path) {
  RequirementReader reader(machine);
  reader.set.path = path;
  reader.read_file(path, false, "");
  return std::move(reader.set);
}

RequirementSet requirement_set_of(const Machine& machine, std::string_view text, const std::string& name) {
  RequirementReader reader(machine);
  reader.read_text(text, name, machine.working_directory, false);
  return std::move(reader.set);
}

std::string absolute_location(const Machine& machine, std::string_view base, std::string_view location) {
  if (location.empty() || contains(location, "://")) return std::string(location);
  if (location.starts_with("~/")) return machine.variable("HOME").append(location.substr(1));
  const bool is_windows_path = machine.os == Os::windows || starts_with_drive(location);
  return normal_path(join_path(base.empty() ? "/" : base,
                               is_windows_path ? from_windows_path(location) : std::string(location)));
}

}  // namespace stackmend
