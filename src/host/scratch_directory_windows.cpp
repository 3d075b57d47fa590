#include <random>

#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "host/file_change.h"
#include "host/native_windows.h"
#include "host/scratch_directory.h"

namespace stackmend {

ScratchDirectory::ScratchDirectory() {
  std::array<wchar_t, MAX_PATH + 1> temporary{};
  ::GetTempPathW(temporary.size(), temporary.data());
  for (const std::string& parent : {narrow(temporary.data()), own_variable(L"LOCALAPPDATA") + "\\Temp"}) {
    const std::string path = compose("{}/stackmend-{:08x}", to_drive_path(parent), std::random_device()());
    // The path goes into variables that are lists.
    if (contains(path, ";") || ::CreateDirectoryW(wide_path(path).c_str(), nullptr) == 0) continue;
    m_path = normal_path(path);
    return;
  }
}

ScratchDirectory::~ScratchDirectory() {
  if (!m_path.empty()) remove_tree(m_path);
}

bool ScratchDirectory::write(const std::string& name, std::string_view contents) const {
  const Handle file = m_path.empty() ? Handle() : open_path(m_path + "/" + name, GENERIC_WRITE, CREATE_NEW);
  return file && write_handle(file.get(), contents);
}

}  // namespace stackmend
