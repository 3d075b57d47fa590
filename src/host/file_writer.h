#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace stackmend {

// A new file that appears at its path only once it is whole. Failures throw InputError with the cause.
class FileWriter {
 public:
  explicit FileWriter(std::string path);
  FileWriter(const FileWriter&) = delete;
  ~FileWriter();

  void write(std::string_view bytes);
  // Where the bytes so far can be read.
  const std::string& flushed();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string m_path;
  std::string m_partial_path;
  std::FILE* m_file = nullptr;
};

}  // namespace stackmend
