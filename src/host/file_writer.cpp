#include "host/file_writer.h"

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "host/file_change.h"

namespace stackmend {

FileWriter::FileWriter(std::string path) : m_path(std::move(path)), m_partial_path(m_path + ".part") {
  remove_tree(m_partial_path);
  m_file = open_new_file(m_partial_path);
  if (m_file == nullptr) fail();
}

FileWriter::~FileWriter() {
  if (m_file != nullptr) std::fclose(m_file);
  remove_tree(m_partial_path);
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
  if (std::fclose(std::exchange(m_file, nullptr)) != 0) fail();
  try {
    move_file(m_partial_path, m_path);
  } catch (const FileError& error) {
    throw InputError(error.what());
  }
}

}  // namespace stackmend
