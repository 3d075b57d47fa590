#pragma once

#include "base/byte_source.h"
#include "base/error.h"

namespace stackmend {

// An archive is damaged, or must not be unpacked. The message names it and the cause.
class ArchiveError : public InputError {
 public:
  using InputError::InputError;
};

struct ZipMember {
  std::string name;
  uint64_t size = 0;
  uint64_t packed_size = 0;
  uint64_t offset = 0;      // of its local header
  uint64_t end = 0;         // where the next member starts
  uint64_t useful_end = 0;  // where the run of small members ends that it belongs to
  uint32_t crc = 0;
  uint16_t method = 0;
  bool is_encrypted = false;
};

// A zip or Zip64 file, as PKWARE's APPNOTE lays it out: the members, each behind a local header, then the
// central directory, then the end record. Opening reads only the last two.
class ZipArchive {
 public:
  // `name` is for messages. Throws ArchiveError, also where the unpacked size is out of all proportion.
  ZipArchive(std::shared_ptr<const ByteSource> source, std::string name);

  const std::string& name() const { return m_name; }
  // Sorted by name. A directory's name ends in a slash.
  const std::vector<ZipMember>& members() const { return m_members; }
  const ZipMember* find(std::string_view name) const;
  // Throws ArchiveError unless the size and the checksum are those of the directory.
  std::string read(const ZipMember& member) const;

 private:
  struct Directory {
    uint64_t offset = 0, size = 0;
  };

  [[noreturn]] void refuse(const std::string& why) const;
  Directory locate_directory() const;
  void read_directory(const Directory& directory);
  void measure_members(uint64_t end);

  std::shared_ptr<const ByteSource> m_source;
  std::string m_name;
  std::vector<ZipMember> m_members;
};

inline bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

// The most that an archive of this size may unpack to.
uint64_t largest_unpacked_size(uint64_t packed_size);
// Whether unpacking a member of this name would write outside the directory, on any system.
bool leaves_its_directory(std::string_view name);

}  // namespace stackmend
