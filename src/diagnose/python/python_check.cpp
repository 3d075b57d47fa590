#include "diagnose/python/python_check.h"

#include "diagnose/gather.h"
#include "diagnose/gpu/gpu_check.h"
#include "diagnose/project/program_check.h"
#include "diagnose/python/possible_searches.h"
#include "diagnose/wheel/wheel_check.h"

namespace stackmend::python {
namespace {

void append(Causes& causes, Causes more) { std::move(more.begin(), more.end(), std::back_inserter(causes)); }

// Adds the causes that need no more than a look at what is known, and lets each absorb those that it
// explains.
void weigh_causes(const Context& context, const CheckOptions& options, const std::vector<Damage>& damage,
                  const Strings& older_builds, Causes& causes) {
  append(causes, check_recorded_files(context, damage));
  append(causes, check_openmp(context));
  append(causes, check_neighbours(context));
  check_cut_modules(causes);
  check_replaced_libraries(causes);
  check_foreign_extensions(context, causes);
  check_dead_entries(context, causes);
  check_shadowing(context, causes);
  causes = merge_by_key(std::move(causes));
  check_numpy_abi(context, older_builds, causes);
  check_overlaps(context, causes);
  if (options.wheel) {
    check_wheel(context, options, causes);
    gather_missing_libraries(causes);
  } else {
    check_requirements(context, causes);
    check_outside_packages(context, causes);
    gather_missing_libraries(causes);
    if (options.gpu.valid())
      check_gpu(options.gpu.get(), context.target, context.simulation, causes, context.report);
  }
  gather_optional_parts(causes);
  // What seems absent may lie in the directory that cannot be read.
  if (has_closed_site(context))
    std::erase_if(causes, [](const Cause& cause) { return cause.finding.code == Code::module_not_found; });
  report_coverage(context, options.imports, damage, causes);
}

}  // namespace

Causes check_python(const Machine& machine, const Target& target, const CheckOptions& options,
                    Report& report) {
  const PythonEnvironment& environment = *target.python;
  report.unknown.insert(report.unknown.end(), environment.unknown.begin(), environment.unknown.end());
  const World world(machine, environment, options.wheel ? wheel_supplier(machine, environment) : nullptr);
  Simulation simulation(world);
  const Advisor advisor(environment, world.packages);
  const Context context{target, world, simulation, advisor, report, options.program};

  Causes causes = check_interpreter(context);
  // Without a standard library every import would fail, and none of that is news.
  if (environment.interpreter.standard_library.empty() && !environment.interpreter.is_assumed) return causes;

  std::optional<ProgramCheck> program;
  if (options.program != nullptr) {
    append(causes, program.emplace(context, simulation, *options.program).causes());
  } else if (target.kind == Target::Kind::binary) {
    simulation.load_only(machine.files.real_path(target.path));
  } else if (options.imports.empty()) {
    simulation.import_everything();
  } else {
    simulation.import_only(options.imports);
  }

  // The first task can hardly use a second core, which the others then fill.
  TaskQueue work;
  Strings older_builds;
  work.add([&] {
    if (simulation.covers_everything()) simulation.try_plugins();
    work.add([&] { older_builds = find_builds_for_older_numpy(context); });
    append(causes, check_imports(context));
  });
  work.add([&] {
    for (const Package& package : world.packages.packages()) world.packages.requirements_of(package);
  });
  Causes in_calls;
  if (simulation.covers_everything() && !options.wheel) work.add([&] { in_calls = check_calls(context); });
  std::vector<Damage> damage;
  work.add([&] { find_damage(context, work, damage); });
  work.run();
  append(causes, std::move(in_calls));
  weigh_causes(context, options, damage, older_builds, causes);
  if (program) program->finish(causes);
  record_possible_searches(simulation);
  return causes;
}

}  // namespace stackmend::python
