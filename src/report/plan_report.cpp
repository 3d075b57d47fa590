#include "report/plan_report.h"

#include <nlohmann/json.hpp>

#include "base/format.h"
#include "report/json_report.h"
#include "report/terminal_report.h"

namespace stackmend {
namespace {

std::string_view name_of(PlannedPackage::Source source) {
  switch (source) {
    case PlannedPackage::Source::wheel:
      return "wheel";
    case PlannedPackage::Source::source:
      return "source";
    case PlannedPackage::Source::toolkit:
      return "toolkit";
    case PlannedPackage::Source::installed:
      break;
  }
  return "installed";
}

void render_packages(const Plan& plan, Page& page) {
  size_t width = 0;
  for (const PlannedPackage& package : plan.packages) width = std::max(width, package.name.size());
  for (const PlannedPackage& package : plan.packages) {
    page.write(compose("  {:<{}}  {}", package.name, width, package.version), Ink::strong);
    if (!package.cuda.empty()) page.write("  for CUDA " + package.cuda, Ink::faint);
    if (!package.rocm.empty()) page.write("  for ROCm " + package.rocm, Ink::faint);
    if (package.accelerator == Accelerator::xpu) page.write("  for XPU", Ink::faint);
    if (package.source == PlannedPackage::Source::installed) page.write("  already installed", Ink::faint);
    page.end_line();
  }
}

}  // namespace

std::string render_plan_json(const Plan& plan) {
  nlohmann::ordered_json json = report_json(plan.report);
  json["feasible"] = plan.feasible;
  json["packages"] = json["commands"] = nlohmann::ordered_json::array();
  for (const PlannedPackage& package : plan.packages) {
    json["packages"].push_back(
        {{"name", package.name}, {"version", package.version}, {"from", name_of(package.source)}});
    if (!package.cuda.empty()) json["packages"].back()["cuda"] = package.cuda;
    if (!package.rocm.empty()) json["packages"].back()["rocm"] = package.rocm;
  }
  for (const Action& step : plan.steps) json["commands"].push_back(command_for(step));
  json["advice"] = plan.advice;
  if (plan.accelerator) json["accelerator"] = key_of(*plan.accelerator);
  if (plan.apple_gpu) json["apple_gpu"] = *plan.apple_gpu;
  return json_text(json);
}

void render_plan(const Plan& plan, Page& page) {
  if (!plan.feasible) return render_terminal(plan.report, Detail::everything, page);
  for (const std::string& target : plan.report.targets) page.wrap_at(2, target, Ink::strong);
  if (!plan.packages.empty()) page.end_line();
  render_packages(plan, page);
  render_remarks(plan.report, page);
  page.end_line();
  for (const std::string& advice : plan.advice) page.write("note: ", Ink::blue).wrap(advice);
  if (!plan.steps.empty()) page.write("run:", Ink::green).end_line();
  // Never wrapped: the lines must survive being pasted.
  for (const Action& step : plan.steps) page.write("  " + page.line_for(step), Ink::strong).end_line();
}

}  // namespace stackmend
