#pragma once

#include "base/file_view.h"
#include "base/memo.h"
#include "formats/elf.h"

namespace stackmend {

// One file's parsed facts, shared by every path to it and by every simulated process.
class Library {
 public:
  explicit Library(MappedFile file) : m_file(std::move(file)), m_elf(m_file.bytes) {}

  const ElfFile& elf() const { return m_elf; }
  std::string_view bytes() const { return m_file.bytes; }
  const std::vector<ElfImport>& imports() const {
    return m_imports.get([&] { return m_elf.imports(); });
  }
  ElfBinding binding_of(const ElfImport& import) const;
  // Where string literals lie: .rodata, or the whole file if the section headers are gone.
  std::string_view constants() const;

 private:
  MappedFile m_file;
  ElfFile m_elf;
  Lazy<std::vector<ElfImport>> m_imports;
  Lazy<std::vector<ElfBinding>> m_bindings;
};

struct LibraryFile {
  std::string path;  // without `..` where that names the same file
  FileKind kind = FileKind::absent;
  const Library* library = nullptr;  // null unless it is a readable file

  bool is_sound() const { return library != nullptr && library->elf().defect == ElfDefect::none; }
};

class LibraryStore {
 public:
  explicit LibraryStore(const FileView& files) : m_files(files) {}

  const FileView& files() const { return m_files; }
  const LibraryFile& open(const std::string& path) const;

 private:
  const FileView& m_files;
  Memo<LibraryFile> m_by_path;
  Memo<std::unique_ptr<Library>> m_by_identity;
};

}  // namespace stackmend
