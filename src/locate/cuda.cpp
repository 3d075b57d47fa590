#include "locate/cuda.h"

#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "formats/elf.h"
#include "formats/host_config.h"
#include "formats/macho/macho.h"
#include "locate/prefixes.h"
#include "locate/programs.h"

namespace stackmend {
namespace {

using namespace std::string_literals;

// CMake lets options follow the program, and takes clang too. Empty unless it names an nvcc.
std::string nvcc_in_cudacxx(const Machine& machine) {
  if (machine.search_revision < SearchRevision::with_cudacxx) return "";
  const std::string value = machine.variable("CUDACXX");
  std::string program(trim(before(value, " -")));
  if (machine.os == Os::windows && contains(program, "\\")) program = from_windows_path(program);
  if (!file_name(program).starts_with("nvcc")) return "";
  if (!contains(program, "/")) return find_on_path(machine, program);
  return program.starts_with('/') && machine.files.is_file(program) ? program : "";
}

std::string prefix_of_program(const Machine& machine, const std::string& program) {
  return program.empty() ? "" : std::string(parent_path(parent_path(machine.files.real_path(program))));
}

std::vector<Prefix> cuda_prefixes(const Machine& machine, const PythonEnvironment* environment) {
  PrefixSearch search(machine);
  search.add({prefix_of_program(machine, nvcc_in_cudacxx(machine)), "CUDACXX"});
  search.add_named_by_variables(cuda_root());
  search.add_named_by_variables(cudnn_root());
  search.add({prefix_of_program(machine, find_on_path(machine, "nvcc")), "PATH"});
  for (const char* name : {"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}) {
    for (const std::string& entry : directories_of(machine.variable(name))) {
      const std::string directory = normal_path(entry);
      search.add({std::string(before(parent_path(directory), "/targets/")), name, directory});
    }
  }
  if (environment != nullptr) {
    if (environment->kind == PythonEnvironment::Kind::conda)
      search.add({environment->interpreter.prefix, "conda"});
    for (const PathEntry& entry : environment->search_path) {
      if (!machine.files.is_directory(entry.directory + "/nvidia")) continue;
      for (const char* name : {"cuda_runtime", "cu[0-9]*", "cudnn"})
        search.add_matching(entry.directory + "/nvidia/" + name, "pip");
    }
  }
  search.add_usual(cuda_root());
  return search.prefixes();
}

// "8.0.5" from libcudnn.so.8.0.5 or libcudnn.8.0.5.dylib.
std::optional<Version> version_in_name(std::string_view path) {
  std::string_view rest = after(file_name(path), ".");
  if (rest.starts_with("so.")) rest.remove_prefix(3);
  return Version::parse(before(rest, ".dylib"));
}

class PrefixReader {
 public:
  PrefixReader(const Machine& machine, const Prefix& prefix)
      : m_files(machine.files),
        m_prefix(prefix),
        m_target("targets/" + machine.architecture + "-linux/"),
        m_triplet(machine.architecture + "-linux-gnu") {
    if (!prefix.library_directory.empty()) read_library_directory(prefix.library_directory);
    for (const std::string& name : {"lib64"s, "lib/" + m_triplet, "lib"s, m_target + "lib"}) {
      read_library_directory(join_path(prefix.directory, name));
    }
  }

  std::optional<CudaToolkit> toolkit() const {
    CudaToolkit toolkit{.directory = m_prefix.directory,
                        .found_by = m_prefix.found_by,
                        .nvcc = first_file({"bin/nvcc", "bin/nvcc.exe"}),
                        .host_config = header({"crt/host_config.h", "host_config.h"})};
    if (!m_runtimes.empty()) toolkit.library_directory = parent_path(m_runtimes.front());
    toolkit.version = toolkit_version();
    if (toolkit.nvcc.empty() && m_runtimes.empty() && !toolkit.version) return std::nullopt;
    return toolkit;
  }

  std::optional<CudnnCopy> cudnn() const {
    CudnnCopy copy;
    // cuDNN 8 moved the numbers to a header of their own. One that an older cudnn.h does not include is
    // left over from another copy.
    for (const char* name : {"cudnn.h", "cudnn_version.h"}) {
      if (copy.header_version) break;
      copy.header = header({name});
      copy.header_version = cudnn_header_version(copy.header);
    }
    for (const std::string& path : m_cudnn) copy.files.push_back(cudnn_file(path));
    if (copy.files.empty()) return std::nullopt;
    copy.library_directory = parent_path(m_cudnn.front());
    return copy;
  }

 private:
  void read_library_directory(const std::string& directory) {
    const std::string real = m_files.real_path(directory);
    if (includes(m_read, real)) return;
    m_read.push_back(real);
    for (const DirectoryEntry& entry : m_files.list_matching(directory, "libcud*")) {
      if (!is_shared_library_name(entry.name) && !entry.name.ends_with(".dylib")) continue;
      if (entry.name.starts_with("libcudart.")) m_runtimes.push_back(join_path(directory, entry.name));
      if (entry.name.starts_with("libcudnn.")) m_cudnn.push_back(join_path(directory, entry.name));
    }
  }

  std::string first_file(const Strings& names) const {
    for (const std::string& name : names) {
      if (m_files.is_file(join_path(m_prefix.directory, name))) return join_path(m_prefix.directory, name);
    }
    return "";
  }

  std::string header(const Strings& names) const {
    Strings paths;
    for (const std::string& name : names) {
      for (const std::string& directory : {"include"s, m_target + "include", "include/" + m_triplet}) {
        paths.push_back(join_path(directory, name));
      }
    }
    return first_file(paths);
  }

  std::optional<long long> number_in(const std::string& path, std::string_view name) const {
    const std::optional<MappedFile> file = path.empty() ? std::nullopt : m_files.map(path);
    return file ? defined_number(file->bytes, name) : std::nullopt;
  }

  std::optional<Version> toolkit_version() const {
    const auto major_and_minor = [](const Version& version) {
      return Version::parse(compose("{}.{}", version.part(0), version.part(1)));
    };
    std::optional<long long> number = number_in(header({"cuda_runtime_api.h"}), "CUDART_VERSION");
    if (!number) number = number_in(header({"cuda.h"}), "CUDA_VERSION");
    if (number) return Version::parse(compose("{}.{}", *number / 1000, *number % 1000 / 10));
    const std::string text = m_files.read_text(join_path(m_prefix.directory, "version.txt")).value_or("");
    const std::string json = m_files.read_text(join_path(m_prefix.directory, "version.json")).value_or("");
    const std::string_view in_json = after(after(after(json, "\"cuda\""), "\"version\""), "\"");
    for (const std::string_view said : {before(after(text, "CUDA Version "), "\n"), before(in_json, "\"")}) {
      if (const std::optional<Version> version = Version::parse(said)) return major_and_minor(*version);
    }
    std::optional<Version> named;
    for (const std::string& path : m_runtimes) named = std::max(named, version_in_name(path));
    if (named) return named->release().size() > 1 ? major_and_minor(*named) : named;
    const std::string real = m_files.real_path(m_prefix.directory);
    if (first_file({"bin/nvcc"}).empty()) return std::nullopt;
    return Version::parse(after(lower(file_name(real)), "cuda-"));
  }

  std::optional<Version> cudnn_header_version(const std::string& path) const {
    const std::optional<long long> major = number_in(path, "CUDNN_MAJOR");
    if (!major) return std::nullopt;
    return Version::parse(compose("{}.{}.{}", *major, number_in(path, "CUDNN_MINOR").value_or(0),
                                  number_in(path, "CUDNN_PATCHLEVEL").value_or(0)));
  }

  CudnnFile cudnn_file(const std::string& path) const {
    CudnnFile file{.path = path, .named_version = version_in_name(path)};
    if (!m_files.is_file(path)) return file;
    file.target = m_files.real_path(path);
    file.version = version_in_name(file.target);
    // A copy that was renamed, or made of a link, still has its own soname.
    if (const std::optional<MappedFile> mapped = m_files.map(path)) {
      const MachOFile macho(mapped->bytes);
      const std::optional<Version> inside = version_in_name(
          macho.images.empty() ? ElfFile(mapped->bytes).soname : macho.images[0].install_name);
      if (inside && (!file.version || file.version->part(0) != inside->part(0))) file.version = inside;
    }
    return file;
  }

  const FileView& m_files;
  const Prefix& m_prefix;
  std::string m_target;
  std::string m_triplet;
  Strings m_read;
  Strings m_runtimes;
  Strings m_cudnn;
};

// Two prefixes may share their libraries through a link.
template <typename Install>
void add_if_new(const FileView& files, std::vector<Install>& known, const std::optional<Install>& found) {
  const auto is_same = [&](const Install& each) {
    return !each.library_directory.empty() &&
           files.real_path(each.library_directory) == files.real_path(found->library_directory);
  };
  if (found && std::none_of(known.begin(), known.end(), is_same)) known.push_back(*found);
}

}  // namespace

CudaInstalls locate_cuda(const Machine& machine, const PythonEnvironment* environment) {
  CudaInstalls installs;
  for (const Prefix& prefix : cuda_prefixes(machine, environment)) {
    const PrefixReader reader(machine, prefix);
    add_if_new(machine.files, installs.toolkits, reader.toolkit());
    add_if_new(machine.files, installs.cudnn, reader.cudnn());
  }
  return installs;
}

std::string find_nvcc(const Machine& machine, const PythonEnvironment* environment, BuildKind build) {
  if (std::string named = nvcc_in_cudacxx(machine); !named.empty()) return named;
  std::string on_path = find_on_path(machine, "nvcc");
  if (build == BuildKind::other && !on_path.empty()) return on_path;
  const CudaInstalls installs = locate_cuda(machine, environment);
  const CudaToolkit* toolkit = installs.compiler();
  // The one on PATH may be a wrapper that lies in no toolkit.
  const bool is_named = toolkit != nullptr && includes(cuda_root().variables, toolkit->found_by);
  return toolkit != nullptr && (is_named || on_path.empty()) ? toolkit->nvcc : on_path;
}

std::optional<Version> cuda_version_at(const Machine& machine, const std::string& prefix) {
  return PrefixReader(machine, {prefix}).toolkit().value_or(CudaToolkit()).version;
}

}  // namespace stackmend
