#include "host/file_writer.h"

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/format.h"

namespace stackmend {

FileWriter::FileWriter(std::string path) : m_path(std::move(path)), m_partial_path(m_path + ".part") {
  std::remove(m_partial_path.c_str());
  m_file = std::fopen(m_partial_path.c_str(), "wbx");
  if (m_file == nullptr) fail();
}

FileWriter::~FileWriter() {
  if (m_file != nullptr) std::fclose(m_file);
  std::remove(m_partial_path.c_str());
}

void FileWriter::fail() const {
  throw InputError(compose("{} cannot be written: {}", m_path, std::strerror(errno)));
}

void FileWriter::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), m_file) != bytes.size()) fail();
}

const std::string& FileWriter::flushed() {
  if (std::fflush(m_file) != 0) fail();
  return m_partial_path;
}

void FileWriter::commit() {
  if (std::fclose(std::exchange(m_file, nullptr)) != 0 ||
      std::rename(m_partial_path.c_str(), m_path.c_str()) != 0)
    fail();
}

}  // namespace stackmend
