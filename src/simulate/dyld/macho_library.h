#pragma once

#include "formats/macho/code_signature.h"
#include "formats/macho/macho.h"
#include "simulate/loader/native_process.h"

namespace stackmend {

// A Mach-O file as a process of one CPU meets it.
class MachOLibrary : public Library {
 public:
  MachOLibrary(MappedFile file, std::string_view cpu);

  BinaryDefect defect() const override;
  uint64_t needed_size() const override { return m_file.mapped_size; }
  std::string architecture() const override;
  bool is_executable() const override { return m_image->type == MachOImage::Type::executable; }
  std::string_view own_name() const override { return m_image->install_name; }
  const std::vector<std::string_view>& needed() const override { return m_needed; }
  bool exports(std::string_view symbol) const override;
  bool imports(std::string_view symbol) const override { return find_import(symbol) != nullptr; }
  std::string_view constants() const override;

  // Whether it has code for macOS on that CPU. If not, image() is its first one.
  bool fits() const { return m_fits; }
  const MachOImage& image() const { return *m_image; }
  CodeSignature signature() const { return parse_code_signature(m_image->signature); }
  const std::vector<MachOImport>& all_imports() const {
    return m_imports.get([&] { return m_image->imports(); });
  }
  // By its name in C.
  const MachOImport* find_import(std::string_view symbol) const;

 private:
  MachOFile m_file;
  const MachOImage* m_image;
  bool m_fits;
  std::vector<std::string_view> m_needed;
  Lazy<std::vector<MachOImport>> m_imports;
};

// Every library that a DyldSystem has opened is one.
inline const MachOLibrary& as_macho(const Library& library) {
  return static_cast<const MachOLibrary&>(library);
}
inline const MachOImage& macho_of(const LoadedObject& object) { return as_macho(object.library()).image(); }

// Of several files, the first whose CPU most of them have. One that was swapped must not set the norm.
std::string typical_macho(const FileView& files, const Strings& paths);

}  // namespace stackmend
