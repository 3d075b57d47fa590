// Compares the packages' records with the disk. recorded_files.cpp judges what differs.
#include <tsl/robin_map.h>

#include "base/path.h"
#include "diagnose/python/context.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

using SizeByPath = tsl::robin_map<std::string_view, uint64_t>;

bool may_be_used_at_run_time(const Package& package, std::string_view directory) {
  if (directory.ends_with(".dist-info")) return false;
  if (directory == package.directory || !is_inside(directory, package.directory)) return true;
  const std::vector<std::string_view> parts = split(relative_path(directory, package.directory), '/');
  return std::none_of(parts.begin(), parts.end(),
                      [](std::string_view part) { return part != "bin" && is_outside_library(part); });
}

bool is_for_development(std::string_view path) {
  static const Strings& endings = python_facts().development_files;
  return !path.ends_with(".py") && includes(endings, path.substr(path.rfind('.') + 1));
}

SizeByPath sizes_of_sources_read(const Context& context) {
  SizeByPath sizes;
  context.world.finder.for_each_source_read(
      [&](const std::string& path, uint64_t size) { sizes.emplace(path, size); });
  return sizes;
}

void inspect_directory(const FileView& files, std::span<const RecordedFile> recorded, const SizeByPath& known,
                       Damage& damage) {
  std::vector<const RecordedFile*> asked;
  std::vector<std::string_view> names;
  for (const RecordedFile& file : recorded) {
    const auto read = known.find(file.path);
    if ((read != known.end() && read->second == file.size) || is_for_development(file.path)) continue;
    asked.push_back(&file);
    names.push_back(file_name(file.path));
  }
  if (asked.empty()) return;
  auto file = asked.begin();
  for (const FileStatus& status : files.statuses(std::string(parent_path(asked[0]->path)), names)) {
    if (status.kind == FileKind::absent) damage.gone.push_back(*file);
    if (status.kind == FileKind::file && (*file)->size && status.size != (*file)->size)
      damage.resized.emplace_back(*file, status.size);
    if (status.kind != FileKind::absent && status.kind != FileKind::file && (*file)->path.ends_with(".py"))
      damage.odd_sources.emplace_back(*file, status.kind);
    ++file;
  }
}

Damage inspect_share(const FileView& files, const Package& package, std::span<const RecordedFile> share,
                     const SizeByPath& known) {
  Damage damage;
  for (auto first = share.begin(), last = first; first != share.end(); first = last) {
    const std::string_view directory = parent_path(first->path);
    last = std::find_if(first, share.end(),
                        [&](const RecordedFile& each) { return parent_path(each.path) != directory; });
    if (may_be_used_at_run_time(package, directory)) inspect_directory(files, {first, last}, known, damage);
  }
  return damage;
}

// Keeps the order of the record, which is that of the files' addresses, whichever share ends first.
template <typename Item>
void merge_into(std::vector<Item>& all, const std::vector<Item>& share) {
  if (!share.empty()) all.insert(std::ranges::lower_bound(all, share.front()), share.begin(), share.end());
}

}  // namespace

void find_damage(const Context& context, TaskQueue& queue, std::vector<Damage>& damage) {
  const std::vector<Package>& packages = context.packages().packages();
  damage.resize(packages.size());
  const auto known = std::make_shared<const SizeByPath>(sizes_of_sources_read(context));
  const auto mutex = std::make_shared<std::mutex>();
  for (size_t i = 0; i < packages.size(); ++i) {
    const std::span files = packages[i].files;
    constexpr size_t k_share = 256;
    for (size_t first = 0; packages[i].keeps_its_record() && first < files.size(); first += k_share) {
      const std::span share = files.subspan(first, std::min(k_share, files.size() - first));
      queue.add_spare([&context, &package = packages[i], &all = damage[i], share, known, mutex] {
        const Damage found = inspect_share(context.files(), package, share, *known);
        const std::lock_guard lock(*mutex);
        merge_into(all.gone, found.gone);
        merge_into(all.resized, found.resized);
        merge_into(all.odd_sources, found.odd_sources);
      });
    }
  }
}

}  // namespace stackmend::python
