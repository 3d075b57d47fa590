#include "knowledge/gpu_names.h"

#include "base/error.h"
#include "base/format.h"
#include "base/spelling.h"
#include "knowledge/rows.h"

namespace stackmend {
namespace {

constexpr size_t k_device_id_length = 4;

// Brands, memory sizes and form factors: none of them tells two chips apart.
bool is_filler(std::string_view word) {
  if (word.size() > 2 && is_digit(word[0]) && word.ends_with("gb")) return true;
  return word.starts_with("sxm") || word.starts_with("hbm") ||
         is_one_of(word, {"nvidia",    "geforce", "tesla",  "gpu",        "laptop",  "mobile",      "max",
                          "q",         "with",    "design", "generation", "edition", "workstation", "server",
                          "blackwell", "oem",     "lhr",    "pcie",       "nvl",     "dgxs",        "hgx"});
}

// The name in lower case without fillers and blanks: "gtx1080ti".
std::string gpu_key(std::string_view name) {
  std::string spaced = lower(name);
  std::replace_if(
      spaced.begin(), spaced.end(), [](char c) { return !is_letter(c) && !is_digit(c); }, ' ');
  std::string key;
  for (const std::string_view word : split_words(spaced)) key += is_filler(word) ? "" : word;
  return key;
}

// People leave the series out: "1080ti" for "gtx1080ti".
std::string_view without_series(std::string_view key) {
  for (const std::string_view series : {"quadro", "rtx", "gtx", "gts", "gt"}) {
    if (key.starts_with(series)) key.remove_prefix(series.size());
  }
  return key;
}

NvidiaGpu nvidia_gpu_of(const NvidiaGpusRow& row, std::string_view name) {
  return {.name = std::string(name),
          .capability = ComputeCapability::parse(row.capability),
          .capability_confirmed = row.confirmed};
}

// The PCI database joins the names of one device with slashes.
std::vector<NvidiaGpu> every_nvidia_gpu(const Knowledge& tables) {
  std::vector<NvidiaGpu> gpus;
  for (const NvidiaGpusRow* row : tables.rows<NvidiaGpusRow>()) {
    for (const std::string& name : row->names) gpus.push_back(nvidia_gpu_of(*row, name));
    for (const std::string& device : row->devices) {
      for (const std::string_view name : split(after(device, " "), '/')) {
        gpus.push_back(nvidia_gpu_of(*row, trim(name)));
      }
    }
  }
  return gpus;
}

Strings near_gpus(const Knowledge& tables, const std::string& key) {
  std::vector<std::pair<size_t, std::string>> scored;
  for (const NvidiaGpu& gpu : every_nvidia_gpu(tables)) {
    const std::string known = gpu_key(gpu.name);
    const size_t distance = std::min(edit_distance(key, known), edit_distance(key, without_series(known)));
    if (!known.empty() && distance <= key.size() / 3) scored.emplace_back(distance, gpu.name);
  }
  std::stable_sort(scored.begin(), scored.end(), [](const auto& left, const auto& right) {
    return std::pair(left.first, left.second.size()) < std::pair(right.first, right.second.size());
  });
  Strings keys;
  Strings names;
  for (const auto& [distance, name] : scored) {
    if (names.size() == 5 || includes(keys, gpu_key(name))) continue;
    keys.push_back(gpu_key(name));
    names.push_back(name);
  }
  return names;
}

}  // namespace

std::optional<NvidiaGpu> nvidia_gpu_with_id(const Knowledge& tables, std::string_view id) {
  for (const NvidiaGpusRow* row : tables.rows<NvidiaGpusRow>()) {
    for (const std::string& device : row->devices) {
      if (lower(device.substr(0, k_device_id_length)) == id) return nvidia_gpu_of(*row, after(device, " "));
    }
  }
  return std::nullopt;
}

std::vector<NvidiaGpu> nvidia_gpus_named(const Knowledge& tables, std::string_view name) {
  const std::string key = gpu_key(name);
  if (key.empty()) return {};
  std::map<ComputeCapability, NvidiaGpu> exact;
  std::map<ComputeCapability, NvidiaGpu> shortened;
  for (const NvidiaGpu& gpu : every_nvidia_gpu(tables)) {
    const std::string known = gpu_key(gpu.name);
    if (known != key && without_series(known) != key) continue;
    NvidiaGpu& kept = (known == key ? exact : shortened).try_emplace(*gpu.capability, gpu).first->second;
    if (gpu.name.size() < kept.name.size()) kept.name = gpu.name;
  }
  std::vector<NvidiaGpu> gpus;
  for (const auto& [capability, gpu] : exact.empty() ? shortened : exact) gpus.push_back(gpu);
  return gpus;
}

NvidiaGpu described_nvidia_gpu(const Knowledge& tables, std::string_view description) {
  if (const auto capability = ComputeCapability::parse(trim(description))) return {.capability = capability};
  std::vector<NvidiaGpu> gpus = nvidia_gpus_named(tables, description);
  if (gpus.size() == 1) {
    // The tables' own name may be that of another form of the GPU.
    if (contains(trim(description), " ") || contains(gpus[0].name, "GB")) gpus[0].name = trim(description);
    return gpus[0];
  }
  Strings choices;
  for (const NvidiaGpu& gpu : gpus) choices.push_back(gpu.label());
  if (!gpus.empty()) {
    throw InputError(compose("`{}` names several GPUs: {}; give --gpu the compute capability", description,
                             join(choices, ", ")));
  }
  const Strings near = near_gpus(tables, gpu_key(description));
  throw InputError(
      compose("no NVIDIA GPU is known as `{}`; {}--gpu also takes a compute capability, such as 8.6",
              description, near.empty() ? "" : "did you mean " + join(near, ", ") + "? "));
}

}  // namespace stackmend
