#pragma once

#include <cstdint>
#include <cstdio>
#include <stdexcept>

#include "base/text.h"

// The calls that change files. None follows a link in the last part of a path, and none writes into a file
// that exists: it may be a hard link that another environment shares.
namespace stackmend {

// What a kill may leave beside a file that was being written has a name that starts so.
inline constexpr std::string_view k_draft_name = ".stackmend-draft";

// With a random end.
std::string unique_draft_name();

// The message names the operation, the path and the cause.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct FileFacts {
  enum class Kind { absent, file, directory, link, special };

  Kind kind = Kind::absent;
  uint32_t mode = 0;
  uint32_t owner = 0;
  uint32_t group = 0;
  uint64_t size = 0;
  int64_t written = 0;  // nanoseconds since 1970, by the file system's clock
  uint64_t number = 0;  // the inode
  std::string link_target;
  // These two change whenever a hard link comes or goes.
  int64_t touched = 0;
  uint64_t names = 0;
};

// When a copy is made to survive a power cut. For thousands, one flush_copies_in is many times faster.
enum class Flush { now, later };

FileFacts facts_of(const std::string& path);
// Sorted. Empty for a directory that is gone or may not be read.
Strings names_in(const std::string& directory);
bool is_writable(const std::string& path);
uint64_t free_bytes(const std::string& directory);

// With its parents. One that exists is left as it is.
void make_directories(const std::string& path);
void make_symbolic_link(const std::string& target, const std::string& path);
// False where the file system or its rules allow none.
bool try_hard_link(const std::string& existing, const std::string& path);
// Null, with errno set, on failure.
std::FILE* open_new_file(const std::string& path);
// Each of these three puts the whole file at its path or nothing, whatever was there.
// Many processes may write into one directory at once with the first.
void write_whole_file(const std::string& path, std::string_view bytes, uint32_t mode = 0644);
// With its mode, owner and time.
void copy_whole_file(const std::string& source, const std::string& path, Flush flush = Flush::now);
void move_file(const std::string& source, const std::string& path);
// The mode, and the owner as far as this process may.
void set_access(const std::string& path, const FileFacts& like);
void remove_file(const std::string& path);
bool remove_if_empty(const std::string& directory);

// These fail silently.
void remove_tree(const std::string& path);
void remove_drafts(const std::string& directory);
void touch_file(const std::string& path);
// Makes the directory's names survive a power cut.
void flush_directory(const std::string& directory);
void flush_copies_in(const std::string& directory);

}  // namespace stackmend
