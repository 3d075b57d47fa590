// A packed snapshot is a run of gzip members, which any gzip reads as one text. So all cores can pack it,
// and its summary can be read without the answers: the summary is the first member, and the last one, which
// is always the same, shows that the file is whole.
#include "snapshot/snapshot_file.h"

#include <atomic>
#include <future>

#include "base/encoding.h"
#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/deflate.h"
#include "formats/inflate.h"
#include "host/disk_view.h"
#include "host/this_process.h"
#include "snapshot/snapshot_answers.h"
#include "snapshot/snapshot_json.h"

namespace stackmend {
namespace {

bool looks_like_snapshot(std::string_view name, std::string_view bytes) {
  constexpr size_t k_start = 64;
  if (name.ends_with(".json") || name.ends_with(".json.gz")) return true;
  if (is_gzip(bytes)) return !name.ends_with(".tar.gz") && !name.ends_with(".tgz");
  return trim(decode_text(std::string(bytes.substr(0, k_start)))).starts_with('{');
}

std::string whole_text(std::string_view bytes) {
  const std::string limit = compose("{} MB, the most that a snapshot may have", k_largest_snapshot >> 20);
  if (bytes.size() > k_largest_snapshot) throw InputError("has more than " + limit);
  std::optional<std::string> text = is_gzip(bytes) ? gunzip(bytes, k_largest_snapshot) : std::string(bytes);
  if (!text) throw InputError("is cut short or damaged, or unpacks to more than " + limit);
  return decode_text(std::move(*text));
}

// The text without its answers. Nothing unless the file is laid out as `snapshot` writes it.
std::optional<std::string> summary_text(std::string_view bytes) {
  // A member's header says which system packed it.
  constexpr size_t k_gzip_header = 10;
  static const std::string packed_end = gzip(k_snapshot_end).substr(k_gzip_header);
  if (bytes.size() > k_largest_snapshot || !bytes.ends_with(is_gzip(bytes) ? packed_end : k_snapshot_end))
    return std::nullopt;
  std::string unpacked;
  const auto take = [&](std::string_view piece) {
    const size_t from = unpacked.size() - std::min(unpacked.size(), k_answers_start.size());
    return unpacked.append(piece).find(k_answers_start, from) == std::string::npos &&
           unpacked.size() < k_largest_summary;
  };
  if (is_gzip(bytes)) Inflater(Inflater::Wrapping::gzip).feed(bytes, take);
  const std::string_view start =
      is_gzip(bytes) ? std::string_view(unpacked) : bytes.substr(0, k_largest_summary);
  if (!contains(start, k_answers_start)) return std::nullopt;
  return compose("{}{}{}", before(start, k_answers_start), k_answers_start, k_snapshot_end);
}

}  // namespace

std::optional<Snapshot> read_snapshot(const std::string& name, SnapshotParts parts) {
  const std::optional<MappedFile> file = DiskView().map(join_path(process_working_directory(), name));
  if (!file || !looks_like_snapshot(name, file->bytes)) return std::nullopt;
  try {
    if (parts == SnapshotParts::all) return parse_snapshot(whole_text(file->bytes));
    const std::optional<std::string> summary = summary_text(file->bytes);
    return parse_summary(summary ? *summary : whole_text(file->bytes));
  } catch (const InputError& error) {
    throw InputError(compose("{} {}", name, error.what()));
  }
}

std::string snapshot_bytes(const Snapshot& snapshot, Packing packing) {
  std::future<size_t> rows = std::async([&] { return count_answer_rows(snapshot.files); });
  std::atomic<size_t> size = 0;
  std::atomic<bool> has_large_summary = false;
  const Strings pieces = snapshot_pieces(snapshot, [&](std::string_view piece) {
    size += piece.size();
    if (piece.ends_with(k_answers_start) && piece.size() > k_largest_summary) has_large_summary = true;
    return packing == Packing::gzip ? gzip(piece) : std::string(piece);
  });
  if (size > k_largest_snapshot || has_large_summary || rows.get() > k_most_answer_rows)
    throw InputError("the snapshot would be too large to be read again; narrow it with --import");
  return join(pieces, "");
}

}  // namespace stackmend
