#include "ops/plan/requested_packages.h"

#include "base/encoding.h"
#include "base/error.h"
#include "base/format.h"
#include "formats/url.h"
#include "history/history.h"
#include "host/disk_view.h"
#include "host/input_stream.h"
#include "host/this_process.h"
#include "probe/rules/declarations.h"

namespace stackmend {
namespace {

// Such a line cannot be repeated on a command line, or must not be.
bool stays_in_its_file(const Declaration& line) {
  return !line.hashes.empty() || line.has_own_options || line.has_variables ||
         find_login(line.value).may_exist() || line.option == "--require-hashes";
}

class RequirementReader {
 public:
  RequirementReader(const Knowledge& tables, PlanMachine& machine) : m_tables(tables), m_machine(machine) {}

  void read_package(const std::string& text) {
    if (text.ends_with(".txt")) throw InputError(compose("`{0}` looks like a file; give it as -r {0}", text));
    const std::optional<PackageRequest> package = parse_request(m_tables, m_machine, text);
    if (!package) return;
    refuse_misspelling(m_tables, *package);
    requested.packages.push_back(*package);
  }

  // The files are this machine's, whichever machine the plan is for.
  void read_file(const std::string& name) {
    const DiskView disk;
    const Machine here{
        .files = disk, .variables = process_variables(), .working_directory = process_working_directory()};
    const std::string path = absolute_location(here, here.working_directory, name);
    const bool is_stream = name == "-" || disk.status(path).kind == FileKind::special ||
                           name == "/dev/stdin" || name.starts_with("/dev/fd/");
    const RequirementSet& set = requested.files.emplace_back(
        is_stream ? requirement_set_of(here, read_stream(name), name == "-" ? "standard input" : name)
                  : read_declarations(here, path).main);
    const bool is_given_whole = std::ranges::any_of(set.requirements, stays_in_its_file) ||
                                std::ranges::any_of(set.options, stays_in_its_file) ||
                                !set.remote_files.empty();
    for (const Declaration& line : set.requirements) {
      try {
        if (line.is_condas && built_in_history().package(line.requirement.name) == nullptr) {
          requested.unknown.push_back({line.requirement.name + " of " + line.rule("").place(),
                                       "it is a package of conda's, and is left out"});
          continue;
        }
        if (!line.is_constraint) add_requirement(line, is_given_whole);
      } catch (const InputError& error) {
        throw InputError(compose("{}:{}: {}", line.file, line.number, error.what()));
      }
    }
    for (const Declaration& line : set.remote_files)
      requested.unknown.push_back({"what the file at the URL in " + line.rule("").place() + " asks for",
                                   "it is not fetched, and is left to the installer"});
    if (is_given_whole) {
      add_option("--requirement", is_stream ? "/dev/stdin" : name);
      if (is_stream) requested.advice.emplace_back("give the installer the same lines on its standard input");
      return;
    }
    for (const Declaration& line : set.options) {
      if (!is_frameworks_index(m_tables, line.value)) add_option(line.option, line.value);
    }
    for (const std::string& file : set.constraint_files) add_option("--constraint", file);
  }

  RequestedPackages requested;

 private:
  static std::string read_stream(const std::string& name) {
    constexpr size_t k_longest = 16 << 20;
    if (name == "-" && input_is_terminal())
      throw FieldError({RequestField::requirement_files},
                       " - reads standard input; pipe the requirements into it");
    std::string text;
    if (read_input(name, [&](std::string_view piece) { return text.append(piece).size() <= k_longest; }) !=
        InputEnd::complete)
      throw FieldError(
          {RequestField::requirement_files},
          compose(" {}: the requirements were cut off, or are longer than {} MB", name, k_longest >> 20));
    return decode_text(std::move(text));
  }

  void add_requirement(const Declaration& line, bool is_given_whole) {
    std::optional<PackageRequest> package;
    if (line.requirement.url.empty()) {
      package = parse_request(m_tables, m_machine, line.value);
    } else if (evaluate_marker(line.requirement.marker, marker_variables(m_machine)) != false) {
      // A URL names its own build.
      package = PackageRequest{.text = is_given_whole ? line.requirement.name : line.value,
                               .requirement = line.requirement};
    }
    if (!package) return;
    package->is_left_to_its_file = is_given_whole || line.is_editable;
    package->has_hashes = !line.hashes.empty();
    if (!line.requirement.specifier.empty())
      package->rules.push_back(line.rule("pins " + line.requirement.text()));
    if (line.is_editable && !is_given_whole) add_option("--editable=" + line.value, "");
    requested.packages.push_back(std::move(*package));
  }

  void add_option(const std::string& name, const std::string& value) {
    m_machine.installer_options.push_back(name);
    if (!value.empty()) m_machine.installer_options.push_back(value);
  }

  const Knowledge& m_tables;
  PlanMachine& m_machine;
};

}  // namespace

RequestedPackages read_requested_packages(const PlanRequest& request, const Knowledge& tables,
                                          PlanMachine& machine) {
  RequirementReader reader(tables, machine);
  for (const std::string& text : request.packages) reader.read_package(text);
  for (const std::string& path : request.requirement_files) reader.read_file(path);
  const std::vector<PackageRequest>& packages = reader.requested.packages;
  if (packages.empty()) throw InputError("nothing to plan; name a package, as in `stackmend plan torch`");
  const auto lacks_hashes = [](const PackageRequest& package) { return !package.is_left_to_its_file; };
  if (const auto plain = std::ranges::find_if(packages, lacks_hashes);
      plain != packages.end() && std::ranges::any_of(packages, &PackageRequest::has_hashes))
    throw InputError(
        compose("{} has no hash, and an installer wants one for each package once a file gives any",
                shown_without_credentials(plain->text)));
  return std::move(reader.requested);
}

}  // namespace stackmend
