// A build that asks too much of the machine: its memory, or its temporary directory.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"

namespace stackmend::adjust {
namespace {

// What one compiler takes on heavily templated code, such as PyTorch's headers.
constexpr uint64_t k_memory_of_a_job = uint64_t{4} << 30;

std::optional<size_t> count_in(std::string_view text) {
  const long long number = parse_number(trim(text)).value_or(0);
  return number > 0 ? std::optional(static_cast<size_t>(number)) : std::nullopt;
}

// A container's limit, or else the machine's.
uint64_t memory_of(const FileView& files) {
  const std::string info = files.read("/proc/meminfo").value_or("");
  uint64_t bytes = count_in(before(after(info, "MemTotal:"), "kB")).value_or(0) * 1024;
  for (const char* limit : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    bytes = std::min<uint64_t>(bytes, count_in(files.read(limit).value_or("")).value_or(SIZE_MAX));
  return bytes;
}

// Takes -j8, -j 8, --jobs=8 and --parallel 8 out of the words. Returns the number; a bare one is `unlimited`.
std::optional<size_t> remove_jobs(Strings& words, size_t unlimited) {
  std::optional<size_t> jobs;
  for (auto word = words.begin(); word != words.end();) {
    const bool is_bare = is_one_of(*word, {"-j", "--jobs", "--parallel"});
    const bool is_joined = word->starts_with("--jobs=") || word->starts_with("--parallel=");
    std::optional<size_t> number = word->starts_with("-j") ? count_in(word->substr(2)) : std::nullopt;
    if (is_joined) number = count_in(after(*word, "="));
    if (is_bare && word + 1 != words.end()) number = count_in(word[1]);
    if (!is_bare && !number) {
      ++word;
      continue;
    }
    jobs = number.value_or(unlimited);
    word = words.erase(word, word + (is_bare && number ? 2 : 1));
  }
  return jobs;
}

Invocation with_jobs(const FailureContext& failure, size_t jobs, size_t unlimited) {
  const std::string number = std::to_string(jobs);
  Invocation changed = failure.invocation;
  Strings& words = changed.arguments;
  // Without an option of its own, the tool may only start another that reads the variables.
  if (!failure.tools.direct().empty() &&
      (remove_jobs(words, unlimited) || failure.tools.direct() == "ninja")) {
    words.insert(std::find(words.begin(), words.end(), "--"), "-j" + number);
    return changed;
  }
  for (const BuildTool& tool : adjustment_facts().tools) {
    if (!failure.tools.direct().empty() && !failure.tools.uses(tool.kind)) continue;
    for (const std::string& name : tool.jobs) changed.variables[name] = number;
  }
  const std::string flags = changed.variable("MAKEFLAGS");
  if (contains(flags, "-j")) changed.append_words("MAKEFLAGS", {"-j" + number});
  return changed;
}

size_t present_jobs(const FailureContext& failure, size_t unlimited) {
  Strings words = failure.tools.words();
  if (const std::optional<size_t> jobs = remove_jobs(words, unlimited)) return *jobs;
  const std::string flags = failure.invocation.variable("MAKEFLAGS");
  for (const std::string_view word : split_words(flags)) words.emplace_back(word);
  size_t jobs = remove_jobs(words, unlimited).value_or(0);
  for (const BuildTool& tool : adjustment_facts().tools) {
    for (const std::string& name : tool.jobs)
      jobs = std::max(jobs, count_in(failure.invocation.variable(name)).value_or(0));
  }
  return jobs > 0 ? jobs : unlimited;
}

}  // namespace

bool lower_jobs(FailureContext& failure) {
  const size_t unlimited = failure.inquiries.cores() + 2;  // as ninja counts
  const size_t present = present_jobs(failure, unlimited);
  const size_t fitting = std::min<size_t>(present / 2, memory_of(failure.files) / k_memory_of_a_job);
  for (const size_t jobs : {std::max<size_t>(fitting, 1), size_t{1}}) {
    if (jobs < present && failure.offer({compose("run {} at a time", count_of(jobs, "job")), "",
                                         with_jobs(failure, jobs, unlimited)}))
      return true;
  }
  return false;
}

bool move_temporary_directory(FailureContext& failure) {
  const std::string chosen = failure.invocation.variable("TMPDIR");
  const std::string present =
      chosen.empty() ? "/tmp" : normal_path(join_path(failure.invocation.directory, chosen));
  const bool is_full = failure.fault.finding.code == Code::disk_full;
  const std::string path =
      failure.clue().field("path").empty() ? failure.clue().field("library") : failure.clue().field("path");
  const bool names_it =
      is_inside(path, present) || path == present || contains(failure.clue().line, present + "/");
  const bool is_the_project =
      is_inside(path, failure.invocation.directory) && !is_inside(present, failure.invocation.directory);
  if (is_the_project || (!names_it && !(is_full && failure.clue().subject == "the disk"))) return false;
  const uint64_t room = is_full ? failure.inquiries.free_space(present).value_or(0) : 0;
  for (const std::string& directory : {failure.store + "/tmp", std::string("/var/tmp"), std::string("/tmp"),
                                       failure.invocation.directory + "/.stackmend/tmp"}) {
    // On the same disk the figure differs only by what others write meanwhile.
    if (directory == present || failure.inquiries.free_space(directory).value_or(0) <= room + room / 2)
      continue;
    Invocation changed = failure.invocation;
    changed.variables["TMPDIR"] = changed.new_directory = directory;
    if (failure.offer({"keep temporary files in " + directory, "by TMPDIR", changed})) return true;
  }
  return false;
}

}  // namespace stackmend::adjust
