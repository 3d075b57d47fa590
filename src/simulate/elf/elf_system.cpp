// glibc, by ld.so(8): DT_RPATH of the requester, of its ancestors and of the program, unless the requester
// has DT_RUNPATH; LD_LIBRARY_PATH; the requester's own DT_RUNPATH; /etc/ld.so.cache; the default directories.
// musl, by its ldso/dynlink.c: LD_LIBRARY_PATH; either kind of path of the requester and of its ancestors;
// the directories in /etc/ld-musl-ARCH.path.
#include "simulate/elf/elf_system.h"

#include <numeric>

#include "base/format.h"
#include "base/path.h"
#include "base/version.h"
#include "simulate/elf/elf_process.h"

namespace stackmend {
namespace {

ElfPlatform platform_named(std::string_view architecture) {
  for (const uint16_t machine : {183, 21, 243, 258, 22, 3, 40}) {
    const ElfPlatform platform{
        .is_64_bit = machine != 3 && machine != 40, .big_endian = machine == 22, .machine = machine};
    if (platform.architecture() == architecture) return platform;
  }
  return {.machine = 62};
}

std::string triplet_of(const ElfPlatform& platform) {
  const std::string architecture = platform.architecture();
  if (architecture == "armv7l") return "arm-linux-gnueabihf";
  return (architecture == "i686"      ? "i386"
          : architecture == "ppc64le" ? "powerpc64le"
                                      : architecture) +
         "-linux-gnu";
}

bool needs_musl(const ElfFile& elf) {
  return contains(elf.interpreter, "ld-musl") ||
         std::any_of(elf.needed.begin(), elf.needed.end(),
                     [](auto name) { return name == "libc.so" || name.starts_with("libc.musl-"); });
}

}  // namespace

ElfSystem::ElfSystem(const Machine& machine, const LoaderSetup& setup)
    : Loader(Os::linux, machine,
             [](MappedFile file) { return std::make_unique<ElfLibrary>(std::move(file)); }),
      m_platform(platform_named(machine.given.architecture.empty() ? machine.architecture
                                                                   : machine.given.architecture)),
      m_library_path(machine.variable("LD_LIBRARY_PATH")) {
  const Library* program = setup.program.empty() ? nullptr : m_store.open(setup.program).library;
  std::string_view interpreter;
  if (program != nullptr && elf_of(*program).defect == BinaryDefect::none) {
    const ElfFile& elf = elf_of(*program);
    // Another machine's CPU is known only from its files, and x86-64 also runs 32-bit programs.
    if (machine.is_foreign || (m_platform.machine == 62 && elf.platform.machine == 3))
      m_platform = elf.platform;
    interpreter = elf.interpreter;
    const bool has_musl = !interpreter.empty() || !machine.files.glob("/lib/ld-musl-*").empty();
    if (needs_musl(elf) && has_musl) m_c_library = CLibrary::musl;
  }
  if (m_c_library == CLibrary::glibc) m_library_path = replace_all(m_library_path, ";", ":");
  m_default_directories = default_directories(interpreter);
}

Strings ElfSystem::default_directories(std::string_view interpreter) const {
  const FileView& files = m_machine.files;
  if (m_c_library == CLibrary::musl) {
    const std::string prefix(parent_path(parent_path(interpreter)));
    const std::string list = compose("/etc/ld-musl-{}.path", m_platform.architecture());
    const std::string text = files.read(prefix + list).value_or("/lib:/usr/local/lib:/usr/lib");
    return directories_of(replace_all(text, "\n", ":"), "");
  }
  const std::string triplet = triplet_of(m_platform);
  Strings directories = {"/lib/" + triplet, "/usr/lib/" + triplet, "/lib", "/usr/lib"};
  if (!files.is_directory(directories[1]) && !files.is_directory(directories[0])) {
    directories.erase(directories.begin(), directories.begin() + 2);
    if (m_platform.is_64_bit && files.is_directory("/usr/lib64")) directories = {"/lib64", "/usr/lib64"};
  }
  // A loader outside the system's directories, as on Nix, searches its own.
  const std::string own(parent_path(files.real_path(std::string(interpreter))));
  if (!interpreter.empty() && !own.starts_with("/lib") && !own.starts_with("/usr/lib"))
    directories.insert(directories.begin(), own);
  return directories;
}

const std::vector<LdCacheEntry>& ElfSystem::cache() const {
  return m_cache.get([&] {
    return entries_for_cpu(parse_ld_cache(m_cache_bytes.get(
                               [&] { return m_machine.files.read("/etc/ld.so.cache").value_or(""); })),
                           m_machine.cpu_level);
  });
}

bool ElfSystem::refuses_executable_stack() const {
  if (m_c_library != CLibrary::glibc || contains(m_machine.variable("GLIBC_TUNABLES"), "execstack=2"))
    return false;
  bool refuses = false;
  search("libc.so.6", nullptr, nullptr, [&](const Candidate& candidate) {
    if (!accepts(*candidate.file)) return false;
    for (const std::string_view version : elf_of(*candidate.file->library).defined_versions) {
      refuses |= parse_number(after(version, "GLIBC_2.")) >= 41;
    }
    return true;
  });
  return refuses;
}

std::string ElfSystem::expand(std::string_view entry, std::string_view origin) const {
  std::string text(entry);
  if (contains(text, "$")) {
    text = replace_all(replace_all(text, "${ORIGIN}", origin), "$ORIGIN", origin);
    if (m_c_library == CLibrary::glibc && !m_default_directories.empty()) {
      const std::string lib = m_default_directories.front().substr(1);
      text = replace_all(replace_all(text, "${LIB}", lib), "$LIB", lib);
      const std::string cpu = m_platform.architecture();
      text = replace_all(replace_all(text, "${PLATFORM}", cpu), "$PLATFORM", cpu);
    }
  }
  return join_path(m_machine.working_directory.empty() ? "/" : m_machine.working_directory, text);
}

const Strings& ElfSystem::directories_of(std::string_view list, std::string_view origin) const {
  return m_directories.get(compose("{}\n{}", list, contains(list, "$") ? origin : ""), [&] {
    Strings directories;
    if (list.empty()) return directories;
    for (const std::string_view entry : split(list, ':')) {
      if (entry.empty() && m_c_library == CLibrary::musl) continue;
      directories.push_back(expand(entry, origin));
    }
    const bool has_other_token =
        std::any_of(directories.begin(), directories.end(), [](auto& each) { return contains(each, "$"); });
    return m_c_library == CLibrary::musl && has_other_token ? Strings() : directories;
  });
}

// The directory's subfolders for this CPU, best first, and then itself.
const Strings& ElfSystem::variants_of(const std::string& directory) const {
  return m_variants.get(directory, [&] {
    Strings variants;
    if (m_c_library == CLibrary::glibc && m_platform.machine == 62 &&
        m_machine.files.is_directory(directory + "/glibc-hwcaps")) {
      for (int level = m_machine.cpu_level; level > 1; --level) {
        variants.push_back(compose("{}/glibc-hwcaps/x86-64-v{}", directory, level));
      }
    }
    variants.push_back(directory);
    return variants;
  });
}

void ElfSystem::search(std::string_view name, const LoadedObject* requester, const LoadedObject* program,
                       const std::function<bool(const Candidate&)>& visit) const {
  if (requester == nullptr) requester = program;
  const auto origin_of = [](const LoadedObject* object) {
    return object != nullptr ? std::string_view(object->directory) : "";
  };
  if (contains(name, "/")) {
    visit({&m_store.open(expand(name, origin_of(requester))), SearchStep::path});
    return;
  }
  const auto in_directories = [&](const Strings& directories, SearchStep step) {
    return std::any_of(directories.begin(), directories.end(), [&](const std::string& directory) {
      const Strings& variants = variants_of(directory);
      return std::any_of(variants.begin(), variants.end(), [&](const std::string& each) {
        return visit({&m_store.open(join_path(each, name)), step});
      });
    });
  };
  const bool musl = m_c_library == CLibrary::musl;
  const auto in_inherited_paths = [&] {
    for (const LoadedObject* object = requester; object != nullptr;
         object = object->parent != nullptr || object == program ? object->parent : program) {
      const ElfFile& elf = elf_of(*object);
      const auto list = !elf.runpath ? elf.rpath : musl ? elf.runpath : std::nullopt;
      if (list && in_directories(directories_of(*list, object->directory), SearchStep::rpath)) return true;
    }
    return false;
  };
  const std::optional<std::string_view> runpath =
      requester != nullptr && !musl ? elf_of(*requester).runpath : std::nullopt;
  if (!musl && !runpath && in_inherited_paths()) return;
  if (in_directories(directories_of(m_library_path, origin_of(program)), SearchStep::library_path)) return;
  if (musl ? in_inherited_paths()
           : runpath && in_directories(directories_of(*runpath, requester->directory), SearchStep::runpath))
    return;

  const bool skips_defaults = !musl && requester != nullptr && elf_of(*requester).skips_default_directories;
  if (!musl) {
    for (const LdCacheEntry& entry : cache()) {
      const auto holds_entry = [&](const std::string& directory) { return is_inside(entry.path, directory); };
      if (entry.soname != name || (skips_defaults && std::any_of(m_default_directories.begin(),
                                                                 m_default_directories.end(), holds_entry)))
        continue;
      if (visit({&m_store.open(std::string(entry.path)), SearchStep::cache})) return;
    }
  }
  if (!skips_defaults) in_directories(m_default_directories, SearchStep::default_directory);
}

const LibraryFile* ElfSystem::locate(std::string_view name, const LibraryFile* requester) const {
  LoadedObject asking{.origin = {requester}};
  if (requester != nullptr) asking.directory = parent_path(requester->path);
  const LibraryFile* found = nullptr;
  search(name, requester != nullptr ? &asking : nullptr, nullptr, [&](const Candidate& candidate) {
    if (stops_at(*candidate.file)) found = candidate.file;
    return found != nullptr;
  });
  return found;
}

std::unique_ptr<NativeProcess> ElfSystem::new_process() const { return std::make_unique<ElfProcess>(*this); }

bool ElfSystem::stops_at(const LibraryFile& file) const {
  if (file.kind == FileKind::directory || file.kind == FileKind::special) return true;
  if (file.library == nullptr) return false;
  const ElfFile& elf = elf_of(*file.library);
  // glibc walks past a library for another CPU, but not past a file that is no library at all.
  const bool has_header = elf.defect != BinaryDefect::too_short && elf.defect != BinaryDefect::other_format;
  return m_c_library == CLibrary::musl || !has_header || elf.platform == m_platform;
}

bool ElfSystem::accepts(const LibraryFile& file) const {
  return file.is_sound() && elf_of(*file.library).platform == m_platform;
}

bool ElfSystem::defines(const ElfFile& provider, const ElfImport& import) const {
  if (m_c_library == CLibrary::glibc) return provider.defines(import);
  return provider.defines({.name = import.name, .hash = import.hash});
}

void ElfSystem::erase_defined(const ElfFile& provider, std::vector<const ElfImport*>& imports) const {
  size_t kept = 0;
  uint32_t possible = 0;
  for (size_t i = 0; i < imports.size(); ++i, possible >>= 1) {
    if (i % ElfFile::k_most_prefetched == 0)
      possible = provider.prefetch_lookups(std::span(imports).subspan(i));
    if ((possible & 1) == 0 || !defines(provider, *imports[i])) imports[kept++] = imports[i];
  }
  imports.resize(kept);
}

const std::string& ElfSystem::real_path(const std::string& path) const {
  return m_real_paths.get(path, [&] { return m_machine.files.real_path(path); });
}

const std::vector<ElfImport>& ElfSystem::foreign_imports(const LoadedObject& object) const {
  std::vector<const Library*> scope;
  for (const LoadedObject* dependency : object.dependencies) scope.push_back(&dependency->library());
  scope.push_back(&object.library());
  const std::string key(reinterpret_cast<const char*>(scope.data()), scope.size() * sizeof(void*));
  return m_foreign_imports.get(key, [&] {
    // Few of them are foreign, and only those are kept.
    const std::vector<ElfImport> all = elf_of(object).imports();
    std::vector<const ElfImport*> open(all.size());
    std::iota(open.begin(), open.end(), all.data());
    // An executable's copy of a variable is no definition of it.
    if (elf_of(object).is_executable) scope.pop_back();
    for (const Library* provider : scope) erase_defined(elf_of(*provider), open);
    std::vector<ElfImport> foreign;
    foreign.reserve(open.size());
    for (const ElfImport* import : open) foreign.push_back(*import);
    return foreign;
  });
}

}  // namespace stackmend
