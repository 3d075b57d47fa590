#include "ops/common/snapshots.h"

#include "base/format.h"
#include "host/this_process.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/project_environment.h"
#include "probe/target.h"
#include "snapshot/recording_view.h"

namespace stackmend {
namespace {

// The digest of a withheld name can equal a module's, as that of `.github` equals that of `server`.
void look_for_shadows(const FileView& files, const Target& target, Strings names) {
  if (!target.python) return;
  for (const Package& package : target.python->packages)
    names.insert(names.end(), package.top_level.begin(), package.top_level.end());
  for (const PathEntry& entry : target.python->search_path) {
    if (entry.origin != PathEntry::Origin::working_directory && entry.origin != PathEntry::Origin::pythonpath)
      continue;
    for (const std::string& name : names) files.status(join_path(entry.directory, before(name, ".")));
  }
}

// The default target, if that is the environment of a project's tool. A snapshot could not find it again.
std::string project_default(const Machine& machine) {
  const std::optional<ProjectEnvironment> project = find_project_environment(machine);
  const bool is_default =
      project && probe_default_target(machine, process_executable()).chosen_by == project->tool;
  return is_default ? project->prefix : "";
}

}  // namespace

Snapshot summary_of(const Diagnoser& diagnoser, Report report, const std::set<std::string>& mapped_files) {
  const Target& target = diagnoser.targets().front();
  const GpuFacts& facts = diagnoser.gpu();
  return summary_of(diagnoser.machine(), target, facts.gpu, facts.installs.at(target.path), std::move(report),
                    mapped_files);
}

Snapshot take_snapshot(const SnapshotRequest& request, SnapshotParts parts) {
  if (request.target && request.target->empty())
    throw InputError("the target is an empty word; is a shell variable unset?");
  require_module_names(request.imports);
  const std::future<void> tables = read_tables_ahead();
  const ExaminedMachine examined(request.machine);
  const std::string name = request.target ? *request.target : project_default(examined.machine());
  const RecordedCheck asked{name, name.empty() ? process_executable() : "", request.imports};
  RecordingView recorder(examined.machine().files);
  const Machine machine = examined.machine().with_files(recorder);
  const Diagnoser diagnoser(machine, {asked.probe(machine)}, request.imports, request.gpu, {});
  Report report = diagnoser.diagnose();
  Snapshot snapshot = summary_of(diagnoser, std::move(report), recorder.mapped_paths());
  if (parts == SnapshotParts::all) {
    look_for_shadows(recorder, diagnoser.targets().front(), request.imports);
    snapshot.files = recorder.take_answers(diagnoser.targets().front());
    snapshot.files.push_back(process_answers(machine, asked));
  }
  mask_for_others(snapshot, examined.machine());
  return snapshot;
}

Target recorded_target(const std::string& name, const RecordedMachine& recorded) {
  try {
    return recorded.request().probe(recorded.machine());
  } catch (const InputError& error) {
    throw InputError(compose("{} is damaged: by its answers, {}", name, error.what()));
  }
}

std::shared_future<GpuFacts> recorded_gpu(const Snapshot& snapshot, const RecordedMachine& recorded,
                                          const Target& target, const GpuOptions& options) {
  GpuFacts facts{.tables = knowledge()};
  facts.gpu = with_given_gpu(snapshot.machine.gpu, facts.tables, options);
  facts.installs[target.path] =
      find_cuda_installs(recorded.machine(), target.python ? &*target.python : nullptr);
  return already_gathered(std::move(facts));
}

}  // namespace stackmend
