#include "diagnose/gpu/gpu_check.h"

#include "base/answer_book.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "diagnose/gpu/cudnn_findings.h"
#include "diagnose/gpu/driver_findings.h"
#include "diagnose/gpu/gpu_code.h"
#include "diagnose/gpu/gpu_code_reading.h"
#include "diagnose/gpu/host_compiler.h"
#include "diagnose/gpu/release_findings.h"
#include "diagnose/gpu/toolkit_findings.h"
#include "knowledge/codes.h"
#include "simulate/python/simulation.h"

namespace stackmend {
namespace {

bool lacks_driver(const Cause& cause) { return cause.finding.code == Code::driver_missing; }

// A card that nothing runs on comes before the rest of the GPU's faults, and all of them after failing
// imports.
Rank rank_of(const Finding& finding) {
  return finding.code == Code::gpu_arch_unsupported  ? Rank::behind
         : has_trait(finding.code, Trait::of_driver) ? Rank::partial
                                                     : Rank::unreached;
}

void add_cause(Finding finding, Causes& causes) {
  Cause cause{.finding = std::move(finding)};
  cause.key = cause.finding.summary;
  cause.rank = rank_of(cause.finding);
  if (lacks_driver(cause) && std::any_of(causes.begin(), causes.end(), lacks_driver)) {
    if (cause.finding.severity == Severity::note) return;
    cause.key = "driver";
    absorb(cause, causes, lacks_driver);
  }
  causes.push_back(std::move(cause));
}

// No file shows a Mac's card or driver, so what is installed is only compared with itself, and with
// the card of --gpu.
void judge_on_macos(const GpuScene& scene, Causes& causes, Report& report) {
  Report found;
  const Machine& machine = scene.system.machine();
  if (machine.os == Os::macos || machine.is_foreign) {
    const std::vector<CudaUser> users = find_cuda_users(scene);
    judge_compiler_for_card(scene, !users.empty() || !scene.nvcc_callers().empty(), found);
    judge_cudnn(scene, users, found);
    judge_host_compiler(scene, found);
  }
  judge_releases(scene, found);
  for (Finding& finding : found.findings) add_cause(std::move(finding), causes);
  for (const Unknown& each : found.unknown) add_once(report.unknown, each);
}

bool is_nvcc_of_interest(const GpuScene& scene, const std::vector<CudaUser>& users) {
  return !users.empty() || scene.has_card() || !scene.nvcc_callers().empty() ||
         scene.system.machine().is_foreign;
}

void judge_on_linux(const GpuScene& scene, Report& found) {
  std::vector<CudaUser> users = find_cuda_users(scene);
  judge_gpu_code(scene, users, found);
  if (found.count(Severity::error) == 0 && !scene.nvcc_callers().empty())
    judge_compiler_for_card(scene, /*is_used=*/true, found);
  judge_driver(scene, users, found);
  judge_toolkits(scene, users, found);
  judge_cudnn(scene, users, found);
  judge_cpu_builds(scene, users, found);
  if (is_nvcc_of_interest(scene, users)) judge_host_compiler(scene, found);
  found.unknown.insert(found.unknown.begin(), scene.gpu.unknown.begin(), scene.gpu.unknown.end());
}

// Another system's card and driver say nothing about the Windows on which the files will run.
void judge_on_windows(const GpuScene& given, Report& found) {
  GpuMachine gpu = given.gpu;
  if (given.system.machine().os != Os::windows) {
    gpu = {.cards = gpu.cards_given ? gpu.cards : std::vector<GpuCard>(), .cards_given = gpu.cards_given};
    const bool has_driver = given.gpu.driver == GpuMachine::Driver::given;
    gpu.driver = has_driver ? GpuMachine::Driver::given : GpuMachine::Driver::unreadable;
    if (has_driver) gpu.driver_version = given.gpu.driver_version;
  }
  const CudaInstalls none;
  const GpuScene scene{
      given.target,   given.tables,           gpu, none, given.system, given.packages, given.processes,
      given.examined, given.covers_everything};
  std::vector<CudaUser> users = find_cuda_users(scene);
  found.unknown = gpu.unknown;
  judge_gpu_code(scene, users, found);
  judge_driver(scene, users, found);
  judge_toolkits(scene, users, found);
  judge_cpu_builds(scene, users, found);
  if (given.system.machine().os == Os::windows && is_nvcc_of_interest(scene, users))
    judge_host_compiler(given, found);
}

void judge(const GpuScene& scene, Causes& causes, Report& report) {
  if (scene.system.os() == Os::macos) return judge_on_macos(scene, causes, report);
  Report found;
  scene.system.os() == Os::windows ? judge_on_windows(scene, found) : judge_on_linux(scene, found);
  judge_releases(scene, found);

  if (scene.gpu.driver == GpuMachine::Driver::given) std::erase_if(causes, lacks_driver);
  for (Finding& finding : found.findings) add_cause(std::move(finding), causes);
  for (const Unknown& each : found.unknown) add_once(report.unknown, each);
  for (const std::string& each : found.fits) add_once(report.fits, each);
  for (const std::string& each : found.examined) add_once(report.examined, each);
}

// On all cores. The snapshot's view keeps the answers, so the judges only look them up.
void read_gpu_code_ahead(const GpuScene& scene) {
  std::set<const Library*> seen;
  std::vector<const LibraryFile*> files;
  for (const ProcessLibraries& process : scene.processes) {
    for (const LibraryFile* file : process.libraries) {
      if (!file->is_sound() || !seen.insert(file->library).second) continue;
      const std::string name = as_soname(file_name(file->path));
      if (!scene.is_listed("nvidia_libraries", name) || scene.is_listed("essential_libraries", name))
        files.push_back(file);
    }
  }
  std::ranges::stable_sort(files, std::greater(), &LibraryFile::size);
  parallel_for(files.size(), [&](size_t i) {
    if (has_gpu_code(scene.files(), files[i]->path)) read_gpu_code(scene.files(), files[i]->path, {});
  });
}

// A snapshot must answer for other cards and drivers too, so its view gets to hear what those would ask.
void rehearse_for_snapshot(const GpuScene& real) {
  if (!is_being_recorded(real.files())) return;
  read_gpu_code_ahead(real);
  const GpuMachine with_card = {.cards = {{.capability = ComputeCapability{8, 0}}},
                                .cards_given = true,
                                .driver = GpuMachine::Driver::given,
                                .driver_version = Version::parse("999")};
  GpuMachine with_own_driver = real.gpu;
  with_own_driver.cards = with_card.cards;
  with_own_driver.cards_given = true;
  GpuMachine with_old_driver = with_card;
  with_old_driver.driver_version = Version::parse("100");
  for (const GpuMachine& gpu : {with_card, with_own_driver, with_old_driver, GpuMachine()}) {
    Causes causes;
    Report report;
    judge({real.target, real.tables, gpu, real.installs, real.system, real.packages, real.processes,
           real.examined, real.covers_everything},
          causes, report);
  }
}

// What is loaded comes before what was only tried.
std::vector<const LibraryFile*> libraries_of(const python::ImportProcess& process) {
  std::vector<const LibraryFile*> libraries;
  for (const LoadedObject* object : process.native().objects()) libraries.push_back(&object->file());
  const std::set<const LibraryFile*> loaded(libraries.begin(), libraries.end());
  for (const LibraryFile* file : process.libraries_met()) {
    if (!loaded.contains(file)) libraries.push_back(file);
  }
  std::sort(libraries.begin() + static_cast<std::ptrdiff_t>(loaded.size()), libraries.end(),
            [](const LibraryFile* left, const LibraryFile* right) { return left->path < right->path; });
  return libraries;
}

}  // namespace

void prepare_gpu_check(const StackTables& tables) {
  for (const char* kind : {"framework", "build", "toolkit", "generation", "known_bad"}) tables.rows(kind);
}

void check_gpu(const GpuFacts& facts, const Target& target, const python::Simulation& simulation,
               Causes& causes, Report& report) {
  const python::World& world = simulation.world();
  GpuScene scene{target,       facts.tables,   facts.gpu, facts.installs.at(target.path),
                 world.system, &world.packages};
  scene.covers_everything = simulation.covers_everything();
  for (const python::SimulatedProcess& simulated : simulation.processes()) {
    const python::Module* top = simulated.unit.top;
    scene.processes.push_back(
        {top != nullptr ? scene.owner_of(top->path) : nullptr, libraries_of(*simulated.process)});
    if (scene.covers_everything) continue;
    for (const python::Module* module : simulated.process->modules()) {
      const Package* owner = module->parent == nullptr ? scene.owner_of(module->path) : nullptr;
      if (owner != nullptr) add_once(scene.examined, owner);
    }
  }
  for (const Package& package : world.packages.packages()) {
    if (scene.covers_everything && package.kind == Package::Kind::python && !package.superseded)
      scene.examined.push_back(&package);
  }
  judge(scene, causes, report);
  rehearse_for_snapshot(scene);
}

void check_gpu(const GpuFacts& facts, const Target& target, const Loader& system,
               std::vector<const LibraryFile*> libraries, Causes& causes, Report& report) {
  GpuScene scene{target, facts.tables, facts.gpu, facts.installs.at(target.path), system};
  scene.processes.push_back({nullptr, std::move(libraries)});
  judge(scene, causes, report);
  rehearse_for_snapshot(scene);
}

}  // namespace stackmend
