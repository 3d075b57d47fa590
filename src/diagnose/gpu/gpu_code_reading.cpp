#include "diagnose/gpu/gpu_code_reading.h"

#include "base/answer_book.h"
#include "base/text_rows.h"

namespace stackmend {
namespace {

// Where a view can only map, each header makes up to 64 KiB resident until the file is opened anew.
constexpr size_t k_headers_for_each_opening = 48;

// The walk as it stood after each step that found something new.
using WalkStages = std::vector<FatBinaryWalk>;
using WalkState = FatBinaryWalk::State;

WalkStages walk_in_stages(const FileView& files, const std::string& path,
                          const std::function<bool(const FatBinaryWalk&)>& is_enough) {
  const std::optional<MappedFile> mapped = files.map(path);
  if (!mapped) return {};
  const std::string_view section = fat_binary_section(mapped->bytes);
  const uint64_t start = section.empty() ? 0 : section.data() - mapped->bytes.data();
  WalkStages stages;
  FatBinaryWalk walk;
  // One container settles it for most files.
  for (size_t most = 1; walk.state == WalkState::unfinished; most = k_headers_for_each_opening) {
    const std::shared_ptr<const ByteSource> file = files.open_in_parts(path);
    if (file == nullptr) return {};
    walk.advance({*file, start, section.size()}, most);
    if (stages.empty() || walk.targets != stages.back().targets || walk.state != WalkState::unfinished)
      stages.push_back(walk);
    if (is_enough(walk)) break;
  }
  return stages;
}

// A row for each stage: its targets, the newest PTX, the toolkit, "damaged".
std::string stages_text(const WalkStages& stages) {
  std::string rows;
  for (const FatBinaryWalk& walk : stages) {
    Strings targets;
    for (const GpuTarget& target : walk.targets) targets.push_back(target.text());
    add_row(rows,
            {join(targets, " "), walk.newest_ptx ? walk.newest_ptx->text() : "",
             walk.toolkit ? walk.toolkit->text() : "", walk.state == WalkState::damaged ? "damaged" : ""});
  }
  return rows;
}

WalkStages stages_from_text(std::string_view text) {
  WalkStages stages;
  for (const TextRow& row : text_rows(text)) {
    FatBinaryWalk walk{.state = row.marks(3, "damaged") ? WalkState::damaged : WalkState::finished,
                       .newest_ptx = Version::parse(row.text(1)),
                       .toolkit = Version::parse(row.text(2))};
    for (const std::string_view word : split_words(row.key())) {
      if (const std::optional<GpuTarget> target = GpuTarget::parse(word)) add_once(walk.targets, *target);
    }
    stages.push_back(std::move(walk));
  }
  return stages;
}

}  // namespace

// Through a mapping of its own, so that the pages of the section headers do not stay resident.
bool has_gpu_code(const FileView& files, const std::string& path) {
  return ask_if(files, path, {"has GPU code"}, [&] {
    const std::optional<MappedFile> mapped = files.map(path);
    return mapped && !fat_binary_section(mapped->bytes).empty();
  });
}

FatBinaryWalk read_gpu_code(const FileView& files, const std::string& path,
                            const std::vector<NvidiaGpu>& gpus) {
  const auto serves_all = [&](const FatBinaryWalk& walk) {
    return std::ranges::all_of(gpus, [&](const NvidiaGpu& gpu) {
      return !gpu.capability || best_fit(walk.targets, *gpu.capability) == GpuFit::by_cubin;
    });
  };
  // A snapshot has to answer for any GPU.
  const auto is_enough = [&](const FatBinaryWalk& walk) {
    return answer_book_of(files) == nullptr && serves_all(walk);
  };
  const WalkStages stages = ask(
      files, path, {"GPU code"}, [&] { return walk_in_stages(files, path, is_enough); }, stages_text,
      stages_from_text);
  if (stages.empty()) return {.state = WalkState::damaged};
  return *std::find_if(stages.begin(), stages.end() - 1, serves_all);
}

}  // namespace stackmend
