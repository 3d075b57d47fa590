#include "ops/check/wheel_check.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/cause.h"
#include "diagnose/check.h"
#include "ops/common/gpu_facts.h"
#include "probe/wheel_machine.h"
#include "snapshot/summary.h"

namespace stackmend {
namespace {

std::string wheel_path(const Machine& machine, const std::string& name) {
  const std::string path =
      join_path(machine.working_directory.empty() ? "/" : machine.working_directory, name);
  return join_path(machine.files.real_path(std::string(parent_path(path))), file_name(path));
}

// Nothing if the user named no platform, or the wheel is for it.
std::optional<Finding> refusal_on_given_platform(const WheelName& name, const GivenPlatform& given,
                                                 const GivenPlatform& own) {
  const Os os = given.os.value_or(*own.os);
  const std::string& cpu = given.architecture.empty() ? own.architecture : given.architecture;
  const std::string flags = name.abis.front().ends_with('t') ? "t" : "";
  const bool is_named = given.os || given.python || given.os_version || !given.architecture.empty();
  WheelTarget target{
      {os, cpu, given.os_version, std::nullopt, name.platforms.front().starts_with("musllinux")},
      given.python,
      flags};
  if (!is_named || wheel_fit(name, target)) return std::nullopt;
  return Finding{
      .code = Code::no_wheel,
      .subject = name.name,
      .summary = compose("the wheel is for {}-{}-{}, and would not be installed{} on {} {}",
                         name.pythons.front(), name.abis.front(), name.platforms.front(),
                         given.python ? " for Python " + given.python->text() : "", label_of(os), cpu),
      .remedies = {{"take the wheel that is built for that Python and platform"}}};
}

// Paths lead into the archive, as those of a zip on sys.path do.
void add_wheel_report(Report part, const WheelMachine& examined, const std::string& prefix, Report& report) {
  const auto in_archive = [&](std::string& text) {
    text = replace_all(text, examined.site(), examined.target().path);
  };
  // A wheel for two CPUs is checked once for each.
  const std::vector<Finding> earlier = report.findings;
  for (Finding& finding : part.findings) {
    finding.fault.target = prefix;
    in_archive(finding.summary);
    finding.summary.insert(0, prefix);
    for (Evidence& evidence : finding.evidence) {
      in_archive(evidence.path);
      in_archive(evidence.text);
    }
    if (!has_same_fault(earlier, finding)) report.findings.push_back(std::move(finding));
  }
  for (Unknown& each : part.unknown) {
    in_archive(each.what);
    add_once(report.unknown, each);
  }
  for (const std::string& line : part.targets) add_once(report.targets, line);
  for (const std::string& line : part.fits) add_once(report.fits, line);
  for (const std::string& line : part.examined) add_once(report.examined, line);
}

void check_one_wheel(const Machine& machine, const std::string& path, CheckOptions options,
                     const std::string& prefix, Report& report) {
  const std::string file(file_name(path));
  const std::optional<MappedFile> bytes = machine.files.map(path);
  if (!bytes) {
    throw InputError(
        compose("{} {}", path,
                machine.files.status(path).kind == FileKind::absent ? "does not exist" : "cannot be read"));
  }
  const Wheel wheel(std::make_shared<MappedSource>(*bytes), file);
  options.wheel = parse_wheel_name(file);
  if (!options.wheel) {
    throw InputError(
        compose("{} has lost its name, which installers go by; it must be like {}-cp312-cp312-win_amd64.whl",
                file, before(wheel.info_directory(), ".dist-info")));
  }
  for (const GivenPlatform& platform : platforms_of_wheel(wheel, *options.wheel, machine)) {
    const WheelMachine examined(wheel, path, platform);
    Report part = check(examined.machine(), {examined.target()}, options);
    if (std::optional<Finding> refusal = refusal_on_given_platform(*options.wheel, machine.given, platform))
      part.findings.insert(part.findings.begin(), std::move(*refusal));
    add_wheel_report(std::move(part), examined, prefix, report);
  }
}

}  // namespace

bool names_wheels(const Machine& machine, const Strings& targets) {
  const auto is_wheel = [&](const std::string& name) {
    return name.ends_with(".whl") && !machine.files.is_directory(wheel_path(machine, name));
  };
  if (std::ranges::none_of(targets, is_wheel)) return false;
  if (std::ranges::all_of(targets, is_wheel)) return true;
  throw InputError("wheels are checked on their own; name the other targets in another call");
}

CheckResult check_wheels(const Machine& machine, const CheckRequest& request) {
  if (request.is_live || request.releases.names_a_source())
    throw FieldError({RequestField::live, RequestField::index_url, RequestField::find_links},
                     " need an environment; install the wheel into one and check that");
  CheckOptions options{request.imports};
  // The GPUs of the machine that checks say nothing about the wheel's users.
  if (!request.gpu.gpus.empty()) options.gpu = already_gathered(gather_gpu_facts(machine, {}, request.gpu));
  const bool is_one = request.targets.size() == 1;
  CheckResult result{{.command = "check"}};
  Report& report = result.report;
  for (const std::string& name : request.targets) {
    const std::string path = wheel_path(machine, name);
    check_one_wheel(machine, path, options, is_one ? "" : compose("{}: ", file_name(path)), report);
    report.base_directory = is_one ? path : std::string(parent_path(path));
  }
  put_gravest_first(report.findings);
  if (request.is_for_others) result.masked = masked_report(machine, report);
  return result;
}

}  // namespace stackmend
