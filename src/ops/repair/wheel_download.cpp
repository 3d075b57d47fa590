#include "ops/repair/wheel_download.h"

#include "base/format.h"
#include "base/path.h"
#include "host/scratch_folder.h"
#include "host/this_process.h"
#include "ops/repair/build_index.h"
#include "ops/repair/repair_dialogue.h"
#include "repair/repair_error.h"
#include "report/repair_report.h"

namespace stackmend {
namespace {

void download_with_progress(const IndexClient& releases, const ReleaseFile& file, const std::string& path) {
  tell_progress(compose("{} {}{}", file.is_local() ? "copying" : "downloading", file.file_name,
                        file.size ? compose(" ({})", size_in_words(*file.size)) : ""));
  // Into a log goes a line for each quarter of a large file.
  constexpr uint64_t k_large_download = 50'000'000;
  const bool is_terminal = terminal_of(Stream::error).columns > 0;
  uint64_t shown = 0;
  releases.download(file, path, [&](uint64_t done, uint64_t total) {
    if (total == 0 || (!is_terminal && total < k_large_download)) return;
    const uint64_t percent = is_terminal ? done * 100 / total : done * 4 / total * 25;
    if (percent == std::exchange(shown, percent)) return;
    write_to(Stream::error,
             compose("  {:3}% of {}{}", percent, size_in_words(total), is_terminal ? "\r" : "\n"));
  });
  if (is_terminal && shown > 0) write_to(Stream::error, std::string(24, ' ') + "\r");
}

}  // namespace

void download_wheels(const std::vector<PackageChange>& changes, const IndexClient& releases,
                     const WheelTool& tool, const Journal& journal) {
  uint64_t needed = 0;
  for (const PackageChange& change : changes) needed += change.file.size.value_or(0);
  if (const uint64_t room = free_bytes(journal.environment()); room < needed) {
    throw RepairError(compose("No space left on the disk of {}: the download takes {}, and {} are free",
                              journal.environment(), size_in_words(needed), size_in_words(room)));
  }
  make_folders(journal.downloads());
  for (const PackageChange& change : changes) {
    if (change.kind == PackageChange::Kind::remove) continue;
    const std::string path = join_path(journal.downloads(), change.file.file_name);
    download_with_progress(releases, change.file, path);
    if (change.file.kind != ReleaseFile::Kind::source) continue;
    tell_progress(compose("building {} with {}", change.name, tool.name()));
    const ScratchFolder secrets;
    tool.build(path, journal.downloads(), journal.scratch(),
               build_index_variables(releases.settings(), tool, secrets));
    remove_file(path);
  }
}

}  // namespace stackmend
