#include "ops/common/gpu_facts.h"

#include "base/drive_path.h"
#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "host/this_process.h"
#include "knowledge/cards.h"
#include "logs/matcher.h"

namespace stackmend {
namespace {

// Apple's GPU is judged from the platform, so to the rest it is no card.
bool means_no_nvidia_card(const std::string& text) {
  return is_one_of(lower(text), {"none", "cpu", "mps", "apple"}) || lower(text).starts_with("apple m");
}

bool is_of_another_maker(const std::string& text) {
  const std::string name = lower(text);
  return std::ranges::any_of(Strings{"amd", "radeon", "instinct", "intel", "arc", "iris", "rx"},
                             [&](const std::string& word) { return contains_word(name, word); });
}

Version driver_version(const std::string& text) {
  const std::optional<Version> version = Version::parse(text);
  constexpr int k_oldest_branch = 100;
  if (version && version->part(0) >= k_oldest_branch) return *version;
  throw InputError(
      compose("--driver takes the driver's version, such as 570.86, and `{}` is none{}", text,
              version ? "; the \"CUDA Version\" beside it in nvidia-smi is another number" : ""));
}

GpuWhatIf read_gpu_what_if(const Knowledge& tables, const Arguments& arguments) {
  GpuWhatIf what_if;
  if (arguments.has("--gpu")) what_if.cards.emplace();
  for (const std::string& text : arguments.values("--gpu")) {
    if (is_of_another_maker(text)) {
      what_if.other_cards.push_back(text);
    } else if (!means_no_nvidia_card(text)) {
      what_if.cards->push_back(described_card(tables, text));
    }
  }
  if (arguments.has("--driver")) what_if.driver = driver_version(arguments.value("--driver"));
  return what_if;
}

}  // namespace

Option tables_option() {
  return {"--tables", "FILE", "Rows to add to the built-in tables: GPUs, toolkits, releases, log rules"};
}

std::vector<Option> with_gpu_options(std::vector<Option> options) {
  options.push_back({"--gpu", "NAME|CC|none",
                     "Another card than the one detected: \"GTX 1080 Ti\" or 6.1; may be repeated"});
  options.push_back(
      {"--driver", "VERSION", "Another NVIDIA driver than the one detected, with its libraries"});
  options.push_back(tables_option());
  return options;
}

std::string read_named_file(const std::string& path) {
  const DiskView disk;
  const std::string absolute = join_path(process_working_folder(), path);
  if (std::optional<std::string> text = disk.read_text(absolute)) return std::move(*text);
  const FileKind kind = disk.status(absolute).kind;
  throw InputError(compose("{} {}", path,
                           kind == FileKind::absent   ? "does not exist"
                           : kind == FileKind::folder ? "is a folder, not a file"
                                                      : "cannot be read"));
}

void load_tables(Strings paths) {
  const std::string list = process_variables()["STACKMEND_TABLES"];
  for (const std::string& path : split_folder_list(list)) {
    if (!path.empty()) paths.emplace_back(path);
  }
  if (paths.empty()) return;
  Knowledge tables;
  for (const std::string& path : paths) tables.extend(read_named_file(path), path);
  check_added_log_rules(tables);
  use_knowledge(std::move(tables));
}

GpuMachine read_gpu(const Machine& machine, const Knowledge& tables, const Arguments& arguments) {
  const GpuWhatIf what_if = read_gpu_what_if(tables, arguments);
  const std::vector<DisplayAdapter> adapters =
      machine.is_foreign ? std::vector<DisplayAdapter>() : display_adapters();
  GpuMachine gpu = probe_gpu_machine(machine, tables, {}, what_if, adapters);
  if (what_if.is_complete() || is_fully_known(gpu)) return gpu;
  const SmiAnswer smi = ask_nvidia_smi(machine);
  return smi.kind == SmiAnswer::Kind::not_installed
             ? gpu
             : probe_gpu_machine(machine, tables, smi, what_if, adapters);
}

GpuMachine with_given_gpu(GpuMachine saved, const Knowledge& tables, const Arguments& arguments) {
  return with_what_if(std::move(saved), read_gpu_what_if(tables, arguments));
}

}  // namespace stackmend
