// A dependency whose directory builds take from a variable of its own, such as HDF5_DIR.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"
#include "knowledge/patterns.h"

namespace stackmend::adjust {
namespace {

constexpr uint64_t k_largest_build_file = 1 << 20;

bool is_asked_for(const FailureContext& failure, const InstallRoot& root) {
  return name_of(failure.fault.finding.code) == root.code ||
         std::any_of(failure.clues.begin(), failure.clues.end(),
                     [&](const Clue& clue) { return matches_any(root.asked_as, lower(clue.subject)); });
}

// The build's own files show it, or they are out of sight in an installer's download.
bool is_read(FailureContext& failure, const std::string& variable) {
  for (const std::string_view installer : {"pip", "uv", "opam", "cargo"}) {
    if (failure.tools.uses(installer)) return true;
  }
  if (contains(failure.clue().line, variable)) return true;
  bool is_mentioned = false;
  failure.survey.walk([&](const SurveyedDirectory& directory) {
    if (directory.area != Survey::k_project_area) return true;
    if (contains(directory.path, "-packages")) return false;
    for (const DirectoryEntry& entry : directory.listing) {
      const std::string path = join_path(directory.path, entry.name);
      is_mentioned |= matches_any(adjustment_facts().build_files, entry.name) &&
                      failure.files.status(path).size < k_largest_build_file &&
                      contains_word(failure.files.read(path).value_or(""), variable);
    }
    return is_mentioned;
  });
  return is_mentioned;
}

// libtorch has a second include directory deep inside the first.
bool has_wanted_header(const FailureContext& failure, const std::string& prefix) {
  const std::string header = failure.clue().field("header");
  const std::string include = join_path(prefix, "include/");
  return header.empty() || failure.files.is_file(include + header) ||
         failure.files.is_file(include + "torch/csrc/api/include/" + header);
}

bool name_root(FailureContext& failure, bool must_be_read) {
  if (failure.tools.direct() == "compiler") return false;
  for (const InstallRoot& root : location_facts().roots) {
    if (root.variables.empty() || root.holds.empty()) continue;
    const std::string& variable = root.variables.front();
    if (!is_asked_for(failure, root) || (must_be_read && !is_read(failure, variable))) continue;
    const bool is_taken = failure.survey.walk([&](const SurveyedDirectory& directory) {
      return holds_root(failure, root, directory) && has_wanted_header(failure, directory.path) &&
             failure.offer({compose("use the {} in {}", root.name, failure.files.real_path(directory.path)),
                            "by " + variable, with_root(failure, root, directory.path)});
    });
    if (is_taken) return true;
  }
  return false;
}

}  // namespace

bool holds_root(const FailureContext& failure, const InstallRoot& root, const SurveyedDirectory& prefix) {
  const Strings& marks = root.holds;
  return std::all_of(marks.begin(), marks.end(), [&](const std::string& mark) {
    if (find_entry(prefix.listing, before(mark, "/")) == nullptr && !contains(before(mark, "/"), "*"))
      return false;
    // Debian keeps the libraries under /usr in a directory for the CPU.
    return !failure.files.glob(join_path(prefix.path, mark)).empty() ||
           (mark.starts_with("lib") &&
            !failure.files.glob(compose("{}/lib/*-linux-*/{}", prefix.path, file_name(mark))).empty());
  });
}

Invocation with_root(const FailureContext& failure, const InstallRoot& root, const std::string& prefix) {
  Invocation changed = failure.invocation;
  changed.variables[root.variables.front()] = prefix;
  // Left as they are, they would name another copy.
  for (const std::string& other : root.variables) {
    if (changed.variables.contains(other) || contains(failure.clue().line, other))
      changed.variables[other] = prefix;
  }
  if (!root.program.empty()) {
    const std::string program = join_path(prefix, root.program);
    const std::string found = find_on_path(failure.command_machine, std::string(file_name(program)));
    if (found.empty() || failure.files.real_path(found) != failure.files.real_path(program))
      changed.variables["PATH"] = compose("{}:{}", parent_path(program), changed.variable("PATH"));
  }
  if (failure.tools.uses("cmake") && root.program.empty())
    changed.prepend_directory("CMAKE_PREFIX_PATH", prefix);
  return changed;
}

bool name_read_root(FailureContext& failure) { return name_root(failure, /*must_be_read=*/true); }

bool name_any_root(FailureContext& failure) { return name_root(failure, /*must_be_read=*/false); }

}  // namespace stackmend::adjust
