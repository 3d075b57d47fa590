#include "simulate/loader/library_store.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/elf.h"

namespace stackmend {
namespace {

// The loader maps no debug information, so a library may load under a limit that its whole file exceeds.
std::optional<MappedFile> map_as_loaded(const FileView& files, const std::string& path, uint64_t size) {
  constexpr uint64_t k_start = 4 << 20;
  std::optional<MappedFile> start = files.map_start(path, k_start);
  if (!start || start->bytes.size() != k_start) return start;
  const ElfFile elf(start->bytes);
  return files.map_start(path, elf.mapped_size == 0 ? size : std::max(k_start, elf.mapped_size));
}

}  // namespace

const LibraryFile& LibraryStore::open(const std::string& path) const {
  return m_by_path.get(path, [&] {
    const FileStatus status = m_files.status(path);
    LibraryFile file{.path = normal_path(path), .kind = status.kind, .size = status.size};
    // A directory that may not be entered, such as a builder's home in an RPATH, shows no sign of holding the
    // file.
    if (status.kind == FileKind::unreadable) file.kind = FileKind::absent;
    if (status.kind != FileKind::file) return file;
    if (file.path != path && m_files.status(file.path).identity != status.identity) file.path = path;
    const std::string identity = compose("{}:{}", status.identity.first, status.identity.second);
    file.library = m_by_identity
                       .get(identity,
                            [&]() -> std::unique_ptr<Library> {
                              std::optional<MappedFile> mapped = map_as_loaded(m_files, path, status.size);
                              return mapped ? m_parse(std::move(*mapped)) : nullptr;
                            })
                       .get();
    if (file.library == nullptr) file.kind = FileKind::unreadable;
    return file;
  });
}

}  // namespace stackmend
