// What was examined, and what could not be.
#include <set>

#include "base/byte_block.h"
#include "base/format.h"
#include "base/path.h"
#include "diagnose/python/context.h"

namespace stackmend::python {
namespace {

void add_odd_sources(const std::vector<Damage>& damage, std::map<std::string, std::string>& oddities) {
  for (const Damage& each : damage) {
    for (const auto& [file, kind] : each.odd_sources) {
      const auto holds_it = [&path = file->path](const auto& oddity) {
        return is_inside(path, oddity.first);
      };
      if (kind == FileKind::folder) continue;
      if (kind != FileKind::unreadable) {
        oddities.emplace(file->path, why_not_opened(kind));
      } else if (std::ranges::none_of(oddities, holds_it)) {
        oddities.emplace(parent_path(file->path), "the folder cannot be read");
      }
    }
  }
}

}  // namespace

void report_coverage(const Context& context, const std::vector<Damage>& damage, const Causes& causes) {
  FlatMap<const Module*, bool> is_counted;
  std::vector<const Module*> modules;
  std::set<const Library*> libraries;
  std::map<std::string, std::string> oddities;
  for (const SimulatedProcess& simulated : context.simulation.processes()) {
    for (const Module* module : simulated.process->modules()) {
      if (is_counted.insert(module).second) modules.push_back(module);
    }
    for (const LibraryFile* file : simulated.process->libraries_met()) libraries.insert(file->library);
    if (simulated.unit.top == nullptr) continue;
    const PackageContents& contents = context.world.contents_of(*simulated.unit.top);
    oddities.insert(contents.oddities.begin(), contents.oddities.end());
  }
  if (context.simulation.covers_everything()) add_odd_sources(damage, oddities);
  for (const Module* module : modules) {
    const ModulePlan& plan = context.world.finder.plan_of(*module);
    if (plan.is_unreadable) oddities.emplace(module->path, "the file cannot be read");
    if (plan.error_line != 0)
      oddities.emplace(
          module->path,
          compose("it cannot be parsed at line {}, so what it imports was not checked", plan.error_line));
  }
  for (const PathEntry& entry : context.world.environment.search_path) {
    if (!context.world.finder.listing(entry.folder) && !context.files().is_file(entry.folder))
      oddities.emplace(entry.folder, "the folder cannot be read");
  }
  for (const Cause& cause : causes) oddities.erase(cause.path);
  Report& report = context.report;
  for (const auto& [path, why] : oddities) report.unknown.push_back({path, why});
  for (const Unknown& each : context.world.system.unknown()) add_once(report.unknown, each);
  report.unknown.push_back({"imports inside functions, and whatever a call does", "nothing was run"});

  size_t packages = 0;
  size_t files = 0;
  for (const Package& package : context.packages().packages()) {
    packages += package.kind == Package::Kind::python || !package.twin ? 1 : 0;
    files += package.files.size() + count_line_ends(package.headers);
  }
  report.examined.push_back(compose("the imports of {}, and {} in load order",
                                    count_of(modules.size(), "module"),
                                    count_of(libraries.size(), "shared library", "shared libraries")));
  report.examined.push_back(compose("the requirements of {}, and their {}", count_of(packages, "package"),
                                    count_of(files, "recorded file")));
}

}  // namespace stackmend::python
