#pragma once

#include "base/file_view.h"

namespace stackmend {

// A file that is read in parts, wherever it lies. Safe to share among threads.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  virtual uint64_t size() const = 0;
  // Cut off at the end of the file. Where a read is costly, what lies before `useful_end` may be read ahead.
  virtual MappedFile read(uint64_t offset, uint64_t length, uint64_t useful_end) const = 0;
};

class MappedSource : public ByteSource {
 public:
  explicit MappedSource(MappedFile file) : m_file(std::move(file)) {}

  uint64_t size() const override { return m_file.bytes.size(); }
  MappedFile read(uint64_t offset, uint64_t length, uint64_t) const override {
    return {m_file.bytes.substr(std::min(offset, size()), length), m_file.owner};
  }

 private:
  MappedFile m_file;
};

inline MappedFile hold_bytes(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {*owner, owner};
}

}  // namespace stackmend
