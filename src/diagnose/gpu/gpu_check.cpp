#include "diagnose/gpu/gpu_check.h"

#include "base/answer_book.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "diagnose/gpu/amd_findings.h"
#include "diagnose/gpu/companion_findings.h"
#include "diagnose/gpu/cudnn_findings.h"
#include "diagnose/gpu/driver_findings.h"
#include "diagnose/gpu/gpu_code.h"
#include "diagnose/gpu/gpu_code_reading.h"
#include "diagnose/gpu/host_compiler.h"
#include "diagnose/gpu/intel_findings.h"
#include "diagnose/gpu/release_findings.h"
#include "diagnose/gpu/toolkit_findings.h"
#include "diagnose/gpu/unused_gpu.h"
#include "knowledge/accelerator_rows.h"
#include "knowledge/codes.h"
#include "simulate/python/simulation.h"

namespace stackmend {
namespace {

bool lacks_driver(const Cause& cause) { return cause.finding.code == Code::driver_missing; }

// A GPU that nothing runs on comes before the rest of the GPU's faults, and all of them after failing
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

// No file shows a Mac's GPU or driver, so what is installed is only compared with itself, and with
// the GPU of --gpu.
void judge_on_macos(const GpuContext& context, Causes& causes, Report& report) {
  Report found;
  const Machine& machine = context.system.machine();
  if (machine.os == Os::macos || machine.is_foreign) {
    const std::vector<CudaUser> users = find_cuda_users(context);
    judge_compiler_for_gpu(context, !users.empty() || !context.nvcc_callers().empty(), found);
    judge_cudnn(context, users, found);
    judge_host_compiler(context, found);
  }
  judge_releases(context, found);
  for (Finding& finding : found.findings) add_cause(std::move(finding), causes);
  for (const Unknown& each : found.unknown) add_once(report.unknown, each);
}

bool is_nvcc_of_interest(const GpuContext& context, const std::vector<CudaUser>& users) {
  return !users.empty() || context.has_nvidia_gpu() || !context.nvcc_callers().empty() ||
         context.system.machine().is_foreign;
}

// What is the same on Linux and Windows, once CUDA's own parts are judged.
void judge_beyond_cuda(const GpuContext& context, const std::vector<CudaUser>& cuda_users, Causes& causes,
                       Report& found) {
  const GpuUsers users{cuda_users, find_accelerator_users(context, Accelerator::rocm, cuda_users),
                       find_accelerator_users(context, Accelerator::xpu, cuda_users)};
  judge_rocm(context, users.rocm, found);
  judge_xpu(context, users.xpu, found);
  judge_unused_gpu(context, users, found);
  judge_companions(context, users.cuda, causes, found);
}

void judge_on_linux(const GpuContext& context, Causes& causes, Report& found) {
  std::vector<CudaUser> users = find_cuda_users(context);
  judge_gpu_code(context, users, found);
  if (found.count(Severity::error) == 0 && !context.nvcc_callers().empty())
    judge_compiler_for_gpu(context, /*is_used=*/true, found);
  judge_driver(context, users, found);
  judge_toolkits(context, users, found);
  judge_cudnn(context, users, found);
  judge_beyond_cuda(context, users, causes, found);
  if (is_nvcc_of_interest(context, users)) judge_host_compiler(context, found);
  found.unknown.insert(found.unknown.begin(), context.gpu.unknown.begin(), context.gpu.unknown.end());
}

// Another system's GPU and driver say nothing about the Windows on which the files will run.
void judge_on_windows(const GpuContext& given, Causes& causes, Report& found) {
  GpuMachine gpu = given.gpu;
  if (given.system.machine().os != Os::windows) {
    gpu = {.is_given = given.gpu.is_given};
    if (gpu.is_given) {
      gpu.nvidia = given.gpu.nvidia;
      gpu.amd.visible = given.gpu.amd.visible;
      gpu.intel = given.gpu.intel;
    }
    const bool has_driver = given.gpu.driver == GpuMachine::Driver::given;
    gpu.driver = has_driver ? GpuMachine::Driver::given : GpuMachine::Driver::unreadable;
    if (has_driver) gpu.driver_version = given.gpu.driver_version;
  }
  const CudaInstalls none;
  const GpuContext context{
      given.target,   given.tables,           gpu, none, given.system, given.packages, given.processes,
      given.examined, given.covers_everything};
  std::vector<CudaUser> users = find_cuda_users(context);
  found.unknown = gpu.unknown;
  judge_gpu_code(context, users, found);
  judge_driver(context, users, found);
  judge_toolkits(context, users, found);
  judge_beyond_cuda(context, users, causes, found);
  if (given.system.machine().os == Os::windows && is_nvcc_of_interest(context, users))
    judge_host_compiler(given, found);
}

void judge(const GpuContext& context, Causes& causes, Report& report) {
  if (context.system.os() == Os::macos) return judge_on_macos(context, causes, report);
  Report found;
  context.system.os() == Os::windows ? judge_on_windows(context, causes, found)
                                     : judge_on_linux(context, causes, found);
  judge_releases(context, found);

  if (context.gpu.driver == GpuMachine::Driver::given) std::erase_if(causes, lacks_driver);
  for (Finding& finding : found.findings) add_cause(std::move(finding), causes);
  for (const Unknown& each : found.unknown) add_once(report.unknown, each);
  for (const std::string& each : found.fits) add_once(report.fits, each);
  for (const std::string& each : found.examined) add_once(report.examined, each);
}

// On all cores. The snapshot's view keeps the answers, so the judges only look them up.
void read_gpu_code_ahead(const GpuContext& context) {
  std::set<const Library*> seen;
  std::vector<const LibraryFile*> files;
  for (const ProcessLibraries& process : context.processes) {
    for (const LibraryFile* file : process.libraries) {
      if (!file->is_sound() || !seen.insert(file->library).second) continue;
      const std::string name = as_soname(file_name(file->path));
      if (!context.is_listed(&UsageRow::nvidia_libraries, name) ||
          context.is_listed(&UsageRow::essential_libraries, name))
        files.push_back(file);
    }
  }
  std::ranges::stable_sort(files, std::greater(), &LibraryFile::size);
  parallel_for(files.size(), [&](size_t i) {
    if (has_gpu_code(context.files(), files[i]->path)) read_gpu_code(context.files(), files[i]->path, {});
  });
}

// A snapshot must answer for other GPUs and drivers too, so its view gets to hear what those would ask.
void record_what_ifs(const GpuContext& real) {
  if (!is_being_recorded(real.files())) return;
  read_gpu_code_ahead(real);
  const GpuMachine with_gpu = {.nvidia = {{.capability = ComputeCapability{8, 0}}},
                               .is_given = true,
                               .driver = GpuMachine::Driver::given,
                               .driver_version = Version::parse("999")};
  GpuMachine with_own_driver = real.gpu;
  with_own_driver.nvidia = with_gpu.nvidia;
  with_own_driver.is_given = true;
  GpuMachine with_old_driver = with_gpu;
  with_old_driver.driver_version = Version::parse("100");
  const GpuMachine with_other_makers = {.is_given = true,
                                        .amd = {.visible = {{.target = AmdTarget{"gfx1100"}}}},
                                        .intel = {{.is_supported = true, .is_given = true}}};
  for (const GpuMachine& gpu :
       {with_gpu, with_own_driver, with_old_driver, with_other_makers, GpuMachine()}) {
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

void prepare_gpu_check(const Knowledge& tables) {
  tables.rows<FrameworkRow>();
  tables.rows<BuildRow>();
  tables.rows<ToolkitRow>();
  tables.rows<GenerationRow>();
  tables.rows<KnownBadRow>();
  tables.rows<CompanionRow>();
  tables.rows<PackageRuleRow>();
  tables.rows<RocmRow>();
}

void check_gpu(const GpuFacts& facts, const Target& target, const python::Simulation& simulation,
               Causes& causes, Report& report) {
  const python::World& world = simulation.world();
  GpuContext context{target,       facts.tables,   facts.gpu, facts.installs.at(target.path),
                     world.system, &world.packages};
  context.covers_everything = simulation.covers_everything();
  for (const python::SimulatedProcess& simulated : simulation.processes()) {
    const python::Module* top = simulated.unit.top;
    context.processes.push_back(
        {top != nullptr ? context.owner_of(top->path) : nullptr, libraries_of(*simulated.process)});
    if (context.covers_everything) continue;
    for (const python::Module* module : simulated.process->modules()) {
      const Package* owner = module->parent == nullptr ? context.owner_of(module->path) : nullptr;
      if (owner != nullptr) add_once(context.examined, owner);
    }
  }
  for (const Package& package : world.packages.packages()) {
    if (context.covers_everything && package.kind == Package::Kind::python && !package.superseded)
      context.examined.push_back(&package);
  }
  judge(context, causes, report);
  record_what_ifs(context);
}

void check_gpu(const GpuFacts& facts, const Target& target, const Loader& system,
               std::vector<const LibraryFile*> libraries, Causes& causes, Report& report) {
  GpuContext context{target, facts.tables, facts.gpu, facts.installs.at(target.path), system};
  context.processes.push_back({nullptr, std::move(libraries)});
  judge(context, causes, report);
  record_what_ifs(context);
}

}  // namespace stackmend
