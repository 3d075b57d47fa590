#include "simulate/dyld/macho_library.h"

#include <map>

#include "formats/macho/running_cpu.h"

namespace stackmend {

MachOLibrary::MachOLibrary(MappedFile file, std::string_view cpu)
    : Library(std::move(file)),
      m_file(bytes()),
      m_image(m_file.image_for(cpu)),
      m_fits(m_image != nullptr && is_one_of(m_image->platform, {"macOS", "Mac Catalyst"})) {
  static const MachOImage none("");
  if (m_image == nullptr) m_image = m_file.images.empty() ? &none : &m_file.images.front();
  for (const MachODependency& dependency : m_image->dependencies) {
    if (!dependency.is_weak) m_needed.push_back(dependency.name);
  }
}

BinaryDefect MachOLibrary::defect() const {
  if (m_file.defect != BinaryDefect::none || !m_fits) return m_file.defect;
  // An object file, or the debugger's companion of a library.
  const bool is_loadable = m_image->defect == BinaryDefect::none && m_image->type != MachOImage::Type::other;
  return is_loadable ? BinaryDefect::none : BinaryDefect::malformed;
}

std::string MachOLibrary::architecture() const {
  if (m_fits) return normal_architecture(m_image->architecture);
  if (m_image->platform != "macOS") return std::string(m_image->platform);
  return join(m_file.architectures(), " and ");
}

bool MachOLibrary::exports(std::string_view symbol) const {
  return m_image->find_export("_" + std::string(symbol)).has_value();
}

std::string_view MachOLibrary::constants() const {
  const std::string_view section = m_image->section("__cstring");
  return section.empty() ? bytes() : section;
}

const MachOImport* MachOLibrary::find_import(std::string_view symbol) const {
  for (const MachOImport& import : all_imports()) {
    if (without_underscore(import.name) == symbol) return &import;
  }
  return nullptr;
}

std::string typical_macho(const FileView& files, const Strings& paths) {
  std::map<std::string, std::pair<size_t, std::string>> votes;  // their number, and a file for that CPU alone
  std::pair<size_t, std::string> best = {0, paths.empty() ? "" : paths.front()};
  for (const std::string& path : paths) {
    const MappedFile mapped = files.map(path).value_or(MappedFile());
    const MachOFile file(mapped.bytes);
    if (file.images.size() != 1) continue;
    auto& [count, first] = votes.try_emplace(running_cpu(file, ""), 0, path).first->second;
    if (++count > best.first) best = {count, first};
  }
  return best.second;
}

}  // namespace stackmend
