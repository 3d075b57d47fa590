#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "host/scratch_directory.h"
#include "host/spawn_posix.h"

namespace stackmend {

ScratchDirectory::ScratchDirectory() {
  const char* const chosen = std::getenv("TMPDIR");
  for (const std::string_view parent : {chosen != nullptr ? chosen : "", "/tmp"}) {
    // The path goes into variables that are lists, and must hold after the child changes its directory.
    if (!parent.starts_with('/') || contains(parent, ":")) continue;
    std::string path = std::string(parent) + "/stackmend-XXXXXX";
    if (::mkdtemp(path.data()) == nullptr) continue;
    m_path = std::filesystem::path(path).lexically_normal();
    return;
  }
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  if (!m_path.empty()) std::filesystem::remove_all(m_path, ignored);
}

bool ScratchDirectory::write(const std::string& name, std::string_view contents) const {
  if (m_path.empty()) return false;
  const Descriptor file(::open((m_path + "/" + name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  return ::write(file.get(), contents.data(), contents.size()) == static_cast<ssize_t>(contents.size());
}

}  // namespace stackmend
