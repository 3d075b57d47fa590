#include "probe/gpu/nvidia_smi.h"

#include "base/drive_path.h"
#include "base/format.h"
#include "host/child_process.h"

namespace stackmend {
namespace {

// Unless the driver is kept loaded, it takes some seconds to start each GPU.
constexpr std::chrono::seconds k_base_time_limit{10};
constexpr std::chrono::seconds k_time_for_each_gpu{3};
constexpr size_t k_longest_quote = 200;

std::string first_line(std::string_view text) {
  return std::string(trim(before(trim(text), "\n").substr(0, k_longest_quote)));
}

// nvidia-smi writes "00000000:01:00.0" where the kernel writes "0000:01:00.0".
std::string kernel_address(std::string_view address) {
  constexpr size_t k_length = 12;
  return lower(address.substr(address.size() > k_length ? address.size() - k_length : 0));
}

}  // namespace

SmiAnswer parse_smi_output(std::string_view output) {
  SmiAnswer answer{.kind = SmiAnswer::Kind::answered};
  for (const std::string_view line : split_lines(output)) {
    const std::vector<std::string_view> fields = split(line, ',');
    // Warnings come between the rows.
    if (fields.size() != 4 && fields.size() != 5) continue;
    const std::optional<Version> driver = Version::parse(fields[1]);
    const bool has_driver = driver && driver->part(0) >= 100 && driver->release().size() >= 2;
    // A Jetson shows none.
    if (!has_driver && !is_one_of(trim(fields[1]), {"N/A", "[N/A]"})) continue;
    if (has_driver) answer.driver = driver;
    answer.nvidia.push_back(
        {.name = first_line(fields[0]),
         .capability = ComputeCapability::parse(fields.size() == 5 ? trim(fields[4]) : ""),
         .pci_address = kernel_address(trim(fields[2])),
         .uuid = first_line(fields[3]),
         .kernel_driver = "nvidia"});
  }
  if (!answer.nvidia.empty()) return answer;
  return {.kind = SmiAnswer::Kind::unusable,
          .problem = compose("nvidia-smi listed no GPU, and wrote \"{}\"", first_line(output))};
}

SmiAnswer ask_nvidia_smi(const Machine& machine, size_t expected_gpus) {
  if (machine.is_foreign) return {};
  // WSL keeps it off the PATH of some shells, and so do Windows' older drivers.
  const std::string apart = machine.os == Os::windows
                                ? machine.variable("PROGRAMFILES") + "/NVIDIA Corporation/NVSMI"
                                : "/usr/lib/wsl/lib";
  // An empty entry would stand for the working directory.
  const std::string path = machine.variable("PATH");
  const auto program = find_program("nvidia-smi", path.empty() ? apart : join_directory_list({path, apart}));
  if (!program) return {};
  const auto ask = [&](const std::string& more) {
    return run_child(
        {.arguments = {*program, "--query-gpu=name,driver_version,pci.bus_id,uuid" + more,
                       "--format=csv,noheader"},
         .variables = machine.variables,
         .time_limit = k_base_time_limit + k_time_for_each_gpu * static_cast<int>(expected_gpus)});
  };
  ChildResult result = ask(",compute_cap");
  if (result.end.kind == ChildEnd::Kind::exited && contains(result.output + result.errors, "compute_cap")) {
    result = ask("");
  }
  // It lists every GPU and still fails where one has a fault, such as a damaged infoROM.
  if (SmiAnswer answer = parse_smi_output(result.output); result.end.succeeded() || !answer.nvidia.empty())
    return answer;
  const std::string said = first_line(result.output + "\n" + result.errors);
  const bool about_the_driver =
      contains(lower(said), "driver") || contains(said, "NVML") || contains(said, "No devices were found");
  if (result.end.kind == ChildEnd::Kind::exited && about_the_driver) {
    return {.kind = SmiAnswer::Kind::complained, .problem = said};
  }
  return {.kind = SmiAnswer::Kind::unusable, .problem = "nvidia-smi " + result.end.describe()};
}

}  // namespace stackmend
