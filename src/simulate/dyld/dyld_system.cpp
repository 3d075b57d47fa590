// By dyld's Loader.cpp and DyldProcessConfig.cpp: the file name in DYLD_LIBRARY_PATH; the install name, where
// @rpath tries the LC_RPATHs of the requester, of each image that led to it and of the program; the file name
// in the fallback directories. A framework has variables of its own. dlopen takes a relative name as
// @rpath/NAME, then looks in /usr/lib and the working directory. A file that cannot be loaded never ends the
// search.
#include "simulate/dyld/dyld_system.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/macho/running_cpu.h"
#include "formats/property_list.h"
#include "knowledge/macos_facts.h"
#include "model/mac_cpu.h"
#include "simulate/dyld/dyld_process.h"

namespace stackmend {
namespace {

std::string process_cpu(const Machine& machine, const LoaderSetup& setup) {
  if (setup.python != nullptr) return setup.python->interpreter.architecture;
  const MappedFile mapped = machine.files.map(setup.program).value_or(MappedFile());
  const std::string cpu = running_cpu(MachOFile(mapped.bytes), mac_cpu_of(machine));
  return cpu.empty() ? "aarch64" : cpu;
}

MachOVersion macos_version_of(const Machine& machine) {
  const std::optional<Version> version =
      machine.given.os_version ? machine.given.os_version : macos_version(machine.files);
  if (!version) return 0;
  const auto part = [&](size_t index) {
    return static_cast<uint32_t>(std::min(version->part(index), 255LL));
  };
  return macho_version(part(0), part(1)) | part(2);
}

}  // namespace

DyldSystem::DyldSystem(const Machine& machine, const LoaderSetup& setup)
    : DyldSystem(machine, setup, process_cpu(machine, setup)) {}

DyldSystem::DyldSystem(const Machine& machine, const LoaderSetup& setup, const std::string& cpu)
    : Loader(Os::macos, machine,
             [cpu](MappedFile file) { return std::make_unique<MachOLibrary>(std::move(file), cpu); }),
      m_cpu(cpu),
      m_os_version(macos_version_of(machine)),
      m_python(setup.python) {
  if (setup.program.empty()) return;
  const LibraryFile& file = m_store.open(machine.files.real_path(setup.program));
  if (!DyldSystem::accepts(file) || !file.library->is_executable()) return;
  m_program = object_for({&file}, nullptr);
  read_program_policy();
}

bool DyldSystem::accepts(const LibraryFile& file) const {
  return file.is_sound() && as_macho(*file.library).fits();
}

std::unique_ptr<NativeProcess> DyldSystem::new_process() const {
  return std::make_unique<DyldProcess>(*this);
}

bool DyldSystem::is_under_rosetta() const { return m_cpu == "x86_64" && mac_cpu_of(m_machine) == "aarch64"; }

LoadedObject DyldSystem::object_for(const Candidate& origin, const LoadedObject* parent) const {
  const std::string& path = origin.file->path;
  const std::string& real = m_real_paths.get(path, [&] { return m_machine.files.real_path(path); });
  return {origin, parent, std::string(parent_path(real))};
}

const LibraryFile* DyldSystem::locate(std::string_view name, const LibraryFile* requester) const {
  const LoadedObject asker = requester != nullptr ? object_for({requester}, nullptr) : LoadedObject();
  const LibraryFile* found = nullptr;
  search({name, requester != nullptr ? &asker : nullptr, true}, [&](const Candidate& place) {
    if (accepts(*place.file)) found = place.file;
    return found != nullptr;
  });
  return found;
}

Strings DyldSystem::entries_of(const std::string& variable) const {
  const std::string value = m_why_variables_are_ignored.empty() ? m_machine.variable(variable) : "";
  Strings entries;
  for (const std::string_view entry : split(value, ':')) {
    if (!entry.empty()) entries.emplace_back(entry);
  }
  return entries;
}

// A Mac's disk ignores case, and the one that holds a copy may not.
const LibraryFile& DyldSystem::open_without_case(const std::string& path) const {
  const LibraryFile& exact = m_store.open(path);
  if (exact.kind != FileKind::absent || (m_machine.os == Os::macos && !m_machine.is_foreign)) return exact;
  const std::string directory(parent_path(path));
  const std::string name = lower(file_name(path));
  for (const DirectoryEntry& entry :
       m_listings.get(directory, [&] { return m_machine.files.list(directory).value_or(Listing()); })) {
    if (entry.name.size() == name.size() && lower(entry.name) == name)
      return m_store.open(join_path(directory, entry.name));
  }
  return exact;
}

std::string DyldSystem::expand(std::string_view path, const LoadedObject* holder) const {
  const std::string_view first = before(path, "/");
  if (!is_one_of(first, {"@loader_path", "@executable_path"}))
    return join_path(m_machine.working_directory.empty() ? "/" : m_machine.working_directory, path);
  if (first == "@executable_path" || holder == nullptr) holder = program();
  return holder == nullptr ? "" : holder->directory + std::string(path.substr(first.size()));
}

bool DyldSystem::search_rpaths(std::string_view rest, const DyldRequest& request,
                               const std::function<bool(const Candidate&)>& visit) const {
  std::vector<const LoadedObject*> holders;
  for (const LoadedObject* each = request.requester; each != nullptr; each = each->parent)
    holders.push_back(each);
  if (request.caller != nullptr) holders.push_back(request.caller);
  if (program() != nullptr && (holders.empty() || &holders.back()->library() != &program()->library()))
    holders.push_back(program());
  for (const LoadedObject* holder : holders) {
    for (const std::string_view rpath : macho_of(*holder).rpaths) {
      const std::string directory = expand(rpath, holder);
      if (!directory.empty() && visit({&open_without_case(join_path(directory, rest)), SearchStep::rpath}))
        return true;
    }
  }
  return false;
}

Strings DyldSystem::fallback_directories(const DyldRequest& request, bool is_framework) const {
  Strings directories =
      entries_of(is_framework ? "DYLD_FALLBACK_FRAMEWORK_PATH" : "DYLD_FALLBACK_LIBRARY_PATH");
  // What was built for macOS 14 or later has no default, once macOS is that new too.
  const LoadedObject* asker = request.requester != nullptr ? request.requester : program();
  const bool is_new = asker != nullptr && macho_of(*asker).sdk >= macho_version(14) &&
                      (m_os_version == 0 || m_os_version >= macho_version(14));
  if (!directories.empty() || is_new) return directories;
  if (is_framework) return {"/Library/Frameworks", "/System/Library/Frameworks"};
  if (const std::string home = m_machine.variable("HOME");
      m_os_version != 0 && m_os_version < macho_version(12))
    directories.push_back(home + "/lib");
  directories.insert(directories.end(), {"/usr/local/lib", "/usr/lib"});
  return directories;
}

void DyldSystem::search(const DyldRequest& request,
                        const std::function<bool(const Candidate&)>& visit) const {
  const std::string_view name = request.name;
  const bool is_framework = !framework_part(name).empty();
  const std::string_view leaf = is_framework ? framework_part(name) : file_name(name);
  const auto try_path = [&](std::string_view path, SearchStep step) {
    const std::string full = expand(path, request.requester);
    return !full.empty() && visit({&open_without_case(full), step});
  };
  const auto try_directories = [&](const Strings& directories, SearchStep step) {
    return std::any_of(directories.begin(), directories.end(), [&](const std::string& directory) {
      return try_path(join_path(directory, leaf), step);
    });
  };
  if (try_directories(entries_of(is_framework ? "DYLD_FRAMEWORK_PATH" : "DYLD_LIBRARY_PATH"),
                      SearchStep::library_path))
    return;
  if (name.starts_with("@rpath/")) {
    if (search_rpaths(after(name, "/"), request, visit)) return;
  } else if (request.is_dlopen && !name.starts_with('/') && !name.starts_with('@')) {
    if (search_rpaths(name, request, visit) ||
        try_path(join_path("/usr/lib", name), SearchStep::default_directory) ||
        try_path(name, SearchStep::working_directory))
      return;
  } else if (try_path(name, SearchStep::path)) {
    return;
  }
  if (!request.is_dlopen || is_framework || !contains(name, "/"))
    try_directories(fallback_directories(request, is_framework), SearchStep::default_directory);
}

bool DyldSystem::is_in_shared_cache(const Candidate& place) const {
  const std::string& path = place.file->path;
  if (!is_inside_any(path, macos_facts().system_folders)) return false;
  // A directory under /usr/lib is no Mac's if a Linux machine holds the copy there.
  if (place.step == SearchStep::path)
    return place.file->kind == FileKind::absent || m_machine.os == Os::macos || !contains(path, "-packages/");
  return comes_with_macos(file_name(path)) ||
         (place.step == SearchStep::rpath && !framework_part(path).empty());
}

bool DyldSystem::is_out_of_view(const Candidate& place, const LoadedObject* requester) const {
  if (m_machine.os == Os::macos || m_machine.is_foreign || place.file->kind != FileKind::absent ||
      (place.step != SearchStep::path && place.step != SearchStep::rpath))
    return false;
  const std::string& path = place.file->path;
  // The copy itself may lie in a directory of such a name.
  const Listing neighbours = m_machine.files.list(std::string(parent_path(path))).value_or(Listing());
  if (std::any_of(neighbours.begin(), neighbours.end(),
                  [](auto& each) { return each.name.ends_with(".dylib"); }))
    return false;
  if (requester != nullptr && is_inside(path, parent_path(requester->directory))) return false;
  if (is_inside_any(path, macos_facts().installer_folders)) return true;
  // Beside an LC_RPATH that moves with the file, one into a user's directory is only the builder's.
  const bool is_relocatable =
      place.step == SearchStep::rpath && requester != nullptr &&
      std::any_of(macho_of(*requester).rpaths.begin(), macho_of(*requester).rpaths.end(),
                  [](std::string_view rpath) { return rpath.starts_with('@'); });
  return !is_relocatable && is_inside_any(path, macos_facts().user_folders);
}

const std::vector<const MachOImport*>& DyldSystem::unresolved_imports(
    const std::vector<const Library*>& scope,
    const std::function<std::vector<const MachOImport*>()>& find) const {
  return m_unresolved.get({reinterpret_cast<const char*>(scope.data()), scope.size() * sizeof(void*)}, find);
}

}  // namespace stackmend
