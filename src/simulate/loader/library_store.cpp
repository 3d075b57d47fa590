#include "simulate/loader/library_store.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend {

const LibraryFile& LibraryStore::open(const std::string& path) const {
  return m_by_path.get(path, [&] {
    const FileStatus status = m_files.status(path);
    LibraryFile file{.path = normal_path(path), .kind = status.kind, .size = status.size};
    // A folder that may not be entered, such as a builder's home in an RPATH, shows no sign of holding the
    // file.
    if (status.kind == FileKind::unreadable) file.kind = FileKind::absent;
    if (status.kind != FileKind::file) return file;
    if (file.path != path && m_files.status(file.path).identity != status.identity) file.path = path;
    const std::string identity = compose("{}:{}", status.identity.first, status.identity.second);
    file.library = m_by_identity
                       .get(identity,
                            [&]() -> std::unique_ptr<Library> {
                              std::optional<MappedFile> mapped = m_files.map(path);
                              return mapped ? m_parse(std::move(*mapped)) : nullptr;
                            })
                       .get();
    if (file.library == nullptr) file.kind = FileKind::unreadable;
    return file;
  });
}

}  // namespace stackmend
