#include "ops/check/dockerfile_check.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/cause.h"
#include "knowledge/patterns.h"
#include "ops/common/gpu_facts.h"
#include "probe/rules/requirement_set.h"
#include "snapshot/summary.h"
#include "solve/image/image_check.h"

namespace stackmend {
namespace {

constexpr uint64_t k_largest_dockerfile = 256 << 10;

bool is_dockerfile_name(std::string_view path) {
  const std::string name = lower(file_name(path));
  return !name.ends_with(".json") &&
         matches_any({"dockerfile", "dockerfile[._-]*", "*.dockerfile", "containerfile", "containerfile.*"},
                     name);
}

std::vector<DockerInstruction> read_instructions(const Machine& machine, const std::string& path) {
  if (machine.files.status(path).size > k_largest_dockerfile)
    throw InputError(
        compose("{} has more than {} KB, and no Dockerfile has", path, k_largest_dockerfile >> 10));
  const std::optional<std::string> text = machine.files.read_text(path);
  if (!text) throw InputError(path + " cannot be read");
  return parse_dockerfile(*text);
}

// As words of pip's command line. The context is the Dockerfile's directory, or often the one above it.
std::optional<Strings> requirements_in_context(const Machine& machine, const std::string& dockerfile,
                                               const std::string& name) {
  const std::string_view directory = parent_path(dockerfile);
  const std::string relative(name.starts_with('/') ? file_name(name) : name);
  for (const std::string_view context : {directory, parent_path(directory)}) {
    const std::string path = normal_path(join_path(context, relative));
    if (!machine.files.is_file(path)) continue;
    const RequirementSet set = read_requirement_set(machine, path);
    Strings words;
    for (const Declaration& line : set.requirements) {
      if (!line.is_constraint && line.requirement.url.empty() && !line.may_be_secret)
        words.push_back(line.value);
    }
    for (const Declaration& line : set.options) words.push_back(compose("{}={}", line.option, line.value));
    return words;
  }
  return std::nullopt;
}

void refuse_what_needs_an_environment(const CheckRequest& request, const std::string& name) {
  if (request.targets.size() > 1) throw InputError(name + " is a Dockerfile, which `check` takes alone");
  if (request.is_live || !request.imports.empty())
    throw FieldError({request.is_live ? RequestField::live : RequestField::imports},
                     compose(" needs an environment, and {} is a Dockerfile", name));
}

}  // namespace

std::optional<CheckResult> check_dockerfile(const Machine& machine, const CheckRequest& request) {
  const auto path_of = [&](const std::string& name) {
    return absolute_location(machine, machine.working_directory, name);
  };
  const auto named = std::ranges::find_if(request.targets, [&](const std::string& name) {
    return is_dockerfile_name(name) && machine.files.is_file(path_of(name));
  });
  if (named == request.targets.end()) return std::nullopt;
  refuse_what_needs_an_environment(request, *named);
  const std::string path = path_of(*named);
  const Knowledge& tables = knowledge();
  Report report{.command = "check",
                .targets = {"Dockerfile " + path},
                .base_directory = std::string(parent_path(path))};
  const std::vector<ImageStage> stages = read_image_stages(
      tables, read_instructions(machine, path),
      [&](const std::string& name) { return requirements_in_context(machine, path, name); }, report.unknown);
  if (stages.empty()) throw InputError(path + " has no FROM instruction");

  PlanMachine host{.gpu = read_gpu(machine, tables, request.gpu)};
  const std::string& given = request.machine.platform.architecture;
  host.architecture = given.empty() ? machine.architecture : given;
  if (given.empty() && gives_gpu_with_arm_cpu(tables, request.gpu)) host.architecture = "aarch64";
  check_image(tables, stages, host, path, report);
  put_gravest_first(report.findings);
  report.examined.push_back(compose("{}, from its text alone", count_of(stages.size(), "stage")));
  CheckResult result{report};
  if (request.is_for_others) result.masked = masked_report(machine, report);
  return result;
}

}  // namespace stackmend
