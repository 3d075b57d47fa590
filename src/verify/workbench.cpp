#include "verify/workbench.h"

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "knowledge/embedded.h"

namespace stackmend::verify {
namespace {

// With -c the working directory is on sys.path, as it is for the user's own program.
constexpr const char* k_start_harness =
    "import sys; sys.path.insert(0, sys.argv.pop(1)); import harness; harness.main()";

ChildResult run_unless_interrupted(const ChildRequest& request) {
  ChildResult result = run_child(request);
  if (StopRequests::has_come()) throw Interrupted{{ChildEnd::Kind::signalled, StopRequests::signal_number()}};
  return result;
}

}  // namespace

Workbench::Workbench(std::vector<Task> tasks, std::chrono::seconds time_limit)
    : m_tasks(std::move(tasks)), m_time_limit(time_limit) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (parent_path(file.name) == "verify") write(std::string(file_name(file.name)), file.contents);
  }
  m_data_path = write("inputs", pack_inputs(m_tasks));
}

std::string Workbench::write(const std::string& name, std::string_view contents) const {
  if (m_directory.write(name, contents)) return join_path(m_directory.path(), name);
  throw InputError(
      compose("{} MB could not be written to a temporary directory; is the disk full? TMPDIR chooses another",
              (contents.size() >> 20) + 1));
}

ChildResult Workbench::build(const Installation& installation) const {
  return run_unless_interrupted({.arguments = installation.build,
                                 .variables = installation.variables,
                                 .working_directory = m_directory.path(),
                                 .time_limit = k_build_time_factor * m_time_limit,
                                 .listen = [](std::string_view) { return OutputStatus::nothing_new; }});
}

RunnerOutcome Workbench::run(const Installation& installation, const RunRequest& request) {
  const std::string job = write(compose("job{}", ++m_jobs), job_text(*installation.runner, request.tasks));
  ChildRequest child{.arguments = {join_path(m_directory.path(), installation.name() + "_runner")},
                     .variables = installation.variables,
                     .time_limit = m_time_limit};
  if (!installation.python.empty())
    child.arguments = {installation.python, "-B", "-c", k_start_harness, m_directory.path(),
                       installation.name()};
  child.arguments.insert(child.arguments.end(), {job, m_data_path, request.device, request.architecture});
  // A kernel from an earlier compilation would prove nothing about the compiler.
  child.variables["TRITON_CACHE_DIR"] = m_directory.path() + "/triton-cache";
  for (const std::string& setting : installation.runner->list("cpu_variables")) {
    child.variables.erase(std::string(before(setting, "=")));
    if (request.device == "cpu") child.variables.emplace(before(setting, "="), after(setting, "="));
  }
  TranscriptReader reader(request.tasks);
  child.listen = [&](std::string_view output) {
    const OutputStatus status = reader.feed(output);
    if (status == OutputStatus::progress && request.on_progress) request.on_progress(reader.transcript());
    return status;
  };
  const ChildResult result = run_unless_interrupted(child);
  reader.feed("\n");
  return {result.end, reader.transcript(), reader.transcript().other_output + result.errors};
}

}  // namespace stackmend::verify
