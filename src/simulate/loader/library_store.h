#pragma once

#include "base/file_view.h"
#include "base/memo.h"
#include "formats/binary_format.h"

namespace stackmend {

// One file's parsed facts, shared by every path to it and by every simulated process. Each loader reads
// all files as its own format, so a library for another system is a defective one.
class Library {
 public:
  explicit Library(MappedFile file) : m_file(std::move(file)) {}
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  virtual ~Library() = default;

  std::string_view bytes() const { return m_file.bytes; }

  virtual BinaryDefect defect() const = 0;
  // The least size that a truncated file should have.
  virtual uint64_t needed_size() const = 0;
  // As Linux spells it.
  virtual std::string architecture() const = 0;
  virtual bool is_executable() const = 0;
  virtual bool is_dynamic() const { return true; }
  // False for a file that has the format and is not meant for the loader, such as a .NET assembly.
  virtual bool is_native() const { return true; }
  // The soname or install name; empty if it has none.
  virtual std::string_view own_name() const = 0;
  // The libraries that must load with it.
  virtual const std::vector<std::string_view>& needed() const = 0;
  // Symbols are spelt as in C, without the underscore that Mach-O adds.
  virtual bool exports(std::string_view symbol) const = 0;
  virtual bool imports(std::string_view symbol) const = 0;
  // Where string literals lie; the whole file if that is not known.
  virtual std::string_view constants() const = 0;

 private:
  MappedFile m_file;
};

struct LibraryFile {
  std::string path;  // without `..` where that names the same file
  FileKind kind = FileKind::absent;
  const Library* library = nullptr;  // null unless it is a readable file
  uint64_t size = 0;                 // of the file, which a snapshot's stand-in does not have

  bool is_sound() const { return library != nullptr && library->defect() == BinaryDefect::none; }
};

class LibraryStore {
 public:
  using Parser = std::function<std::unique_ptr<Library>(MappedFile)>;

  LibraryStore(const FileView& files, Parser parse) : m_files(files), m_parse(std::move(parse)) {}

  const FileView& files() const { return m_files; }
  const LibraryFile& open(const std::string& path) const;

 private:
  const FileView& m_files;
  Parser m_parse;
  Memo<LibraryFile> m_by_path;
  Memo<std::unique_ptr<Library>> m_by_identity;
};

}  // namespace stackmend
