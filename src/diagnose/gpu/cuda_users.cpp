#include "diagnose/gpu/cuda_users.h"

#include <set>

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "diagnose/gpu/gpu_code_reading.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

// Only these carry the toolkit's major version in their sonames. A wheel may add a hash to the name.
std::optional<Version> cuda_of_soname(std::string_view name) {
  if (!matches_any({"libcudart[.-]*", "libcublas.so.1[1-9]", "libnvrtc.so.*"}, name)) return std::nullopt;
  const std::optional<Version> version = Version::parse(after(name, ".so."));
  // All of CUDA 11 is called 11.0 or 11.2.
  return version && version->part(0) >= 11 ? Version::parse(std::to_string(version->part(0))) : version;
}

// The forms are `cuda: Optional[str] = '12.1'`, `('cuda_version', '12.3')` and `'cuda_version': '10.1'`.
std::string setting_in(const std::string& file, std::string_view name) {
  const std::string text = "\n" + replace_all(file, "\"", "'");
  std::string_view rest;
  for (const char* follower : {" ", ":", "="}) {
    if (rest.empty()) rest = after(text, compose("\n{}{}", name, follower));
  }
  rest = before(rest, "\n");
  if (contains(rest, "=")) rest = after(rest, "=");
  for (const char* follower : {",", ":"}) {
    if (rest.empty() && name != "cuda") rest = after(text, compose("'{}'{}", name, follower));
  }
  return replace_all(trim(rest.substr(0, rest.find_first_of(",)}\n#"))), "'", "");
}

class UserFinder {
 public:
  explicit UserFinder(const GpuContext& context) : m_context(context) {}

  std::vector<CudaUser> find() {
    for (const Package* package : m_context.examined) {
      if (const FrameworkRow* framework = m_context.framework_of(package)) add_framework(*framework);
    }
    for (const ProcessLibraries& process : m_context.processes) {
      for (const LibraryFile* file : process.libraries) {
        if (file->is_sound() && m_seen.insert(file->library).second) add_file(*file);
      }
    }
    for (CudaUser& user : m_users) {
      add_build_row(user);
      add_loaded(user);
      if (user.framework != nullptr && user.framework->opens_cuda) add_opened(user);
    }
    std::stable_partition(m_users.begin(), m_users.end(),
                          [](const CudaUser& user) { return user.framework != nullptr; });
    return std::move(m_users);
  }

 private:
  bool is_nvidias(const LibraryFile& file) const {
    return m_context.is_listed(&UsageRow::nvidia_libraries, as_soname(file_name(file.path)));
  }

  // The packages of one framework are one user, and so are the unowned files of one directory.
  CudaUser& user_for(const Package* package, const std::string& path) {
    const FrameworkRow* framework = m_context.framework_of(package);
    const std::string label = package != nullptr ? package->label() : std::string(file_name(path));
    for (CudaUser& user : m_users) {
      const bool beside = package == nullptr && user.package == nullptr &&
                          m_context.target.kind != Target::Kind::binary &&
                          parent_path(user.files.front()->path) == parent_path(path);
      if (user.label == label || beside || (framework != nullptr && user.framework == framework)) return user;
    }
    return m_users.emplace_back(CudaUser{package, label, framework});
  }

  // With all of its packages: no import shows that it loads a plug-in.
  void add_framework(const FrameworkRow& framework) {
    for (const Package& package : m_context.packages->packages()) {
      if (package.kind == Package::Kind::python && !package.superseded &&
          m_context.framework_of(&package) == &framework) {
        add_framework_package(&framework, package);
      }
    }
  }

  void add_framework_package(const FrameworkRow* framework, const Package& package) {
    const bool gpu_only = matches_any(framework->gpu_packages, package.key);
    std::optional<Version> cuda = Version::parse(build_setting(m_context, *framework, package, "cuda"));
    if (!cuda) cuda = Version::parse(build_setting(m_context, *framework, package, "cuda_version"));
    if (!gpu_only && !cuda && build_setting(m_context, *framework, package, "is_cuda_build") != "True")
      return;
    CudaUser& user = user_for(&package, "");
    user.is_gpu_only |= gpu_only;
    if (cuda) user.cuda_source = join_path(package.directory, framework->build_file);
    if (cuda) user.cuda = Version::parse(compose("{}.{}", cuda->part(0), cuda->part(1)));
    user.cudnn_major = parse_number(build_setting(m_context, *framework, package, "cudnn_version"));
  }

  void add_file(const LibraryFile& file) {
    const bool is_target = file.path == m_context.target.path;
    if (is_nvidias(file) && !is_target) return;
    std::optional<Version> cuda;
    std::optional<long long> cudnn;
    for (const std::string_view needed : file.library->needed()) {
      const std::string name = as_soname(needed);
      cuda = std::max(cuda, cuda_of_soname(name));
      if (name.starts_with("libcudnn.so.")) cudnn = parse_number(after(name, ".so."));
    }
    const bool gpu_code = m_context.has_nvidia_gpu() && has_gpu_code(m_context.files(), file.path);
    if (!cuda && !cudnn && !gpu_code) return;
    CudaUser& user = user_for(m_context.owner_of(file.path), file.path);
    user.files.push_back(&file);
    if (gpu_code) user.gpu_files.push_back(&file);
    if (cudnn) user.cudnn_major = cudnn;
    // A package with a file for each CUDA picks one at run time, so the oldest is all that it needs.
    if (cuda && (!user.cuda || (user.cuda->release().size() == 1 && cuda < user.cuda))) {
      user.cuda = cuda;
      user.cuda_source = file.path;
    }
  }

  // A plug-in's rows are those of the package that it extends, and its name says which line of CUDA.
  void add_build_row(CudaUser& user) const {
    if (user.framework == nullptr || user.package->installer == "conda") return;
    Rows<BuildRow> rows = m_context.tables.rows_named<BuildRow>(user.package->key);
    const bool is_plugin = rows.empty() && user.is_gpu_only;
    if (is_plugin && !user.framework->packages.empty())
      rows = m_context.tables.rows_named<BuildRow>(user.framework->packages.front());
    for (const BuildRow* row : rows) {
      const std::optional<Version> cuda = Version::parse(row->cuda);
      if (!cuda || !row->l4t.empty() || meets_specifier(user.package->version, row->versions) != true)
        continue;
      if (is_plugin && !contains(user.package->key, row->extra)) continue;
      const bool exact = user.cuda && user.cuda->release().size() > 1 && cuda->release().size() > 1;
      if (user.cuda && (exact ? user.cuda != cuda : user.cuda->part(0) != cuda->part(0))) continue;
      user.build = row;
      if (!user.cuda) user.cuda = cuda;
      if (!user.cudnn_major) user.cudnn_major = row->cudnn_major();
      return;
    }
  }

  const ProcessLibraries* process_of(const CudaUser& user) const {
    const ProcessLibraries* found = nullptr;
    for (const ProcessLibraries& process : m_context.processes) {
      const auto holds = [&](const LibraryFile* file) { return includes(process.libraries, file); };
      if (std::none_of(user.files.begin(), user.files.end(), holds)) continue;
      if (process.package == user.package) return &process;
      if (found == nullptr) found = &process;
    }
    return found;
  }

  // Only what its files ask for by name: a process also meets the wheels that an earlier build left behind.
  void add_loaded(CudaUser& user) const {
    const ProcessLibraries* process = process_of(user);
    std::vector<const LibraryFile*> askers = user.files;
    for (size_t i = 0; process != nullptr && i < askers.size(); ++i) {
      for (const std::string_view name : askers[i]->library->needed()) {
        const auto found = std::find_if(
            process->libraries.begin(), process->libraries.end(),
            [&](const LibraryFile* file) { return file->is_sound() && file->library->own_name() == name; });
        if (found == process->libraries.end() || !is_nvidias(**found) || includes(askers, *found)) continue;
        askers.push_back(*found);
        user.nvidia.push_back(*found);
      }
    }
  }

  // These frameworks, or the call that their makers prescribe, look into NVIDIA's wheels before they ask the
  // loader.
  const LibraryFile* find_opened(const CudaUser& user, const std::string& name) const {
    for (const PackageIndex::Claim& claim : m_context.packages->libraries_named(name)) {
      const LibraryFile& file = m_context.system.store().open(claim.file->path);
      if (file.is_sound()) return &file;
    }
    if (const LibraryFile* loaded = user.loads(name)) return loaded;
    const LibraryFile* found = m_context.locate(name, user.files.empty() ? nullptr : user.files.front());
    return found != nullptr && found->is_sound() ? found : nullptr;
  }

  void add_opened(CudaUser& user) const {
    if (!m_context.has_nvidia_gpu() || !user.cuda || m_context.system.os() != Os::linux) return;
    // Before CUDA 10.1 the soname had the minor version too.
    const bool with_minor = user.cuda < Version::parse("10.1");
    Strings names = {"libcublas.so." + (with_minor ? user.cuda->text() : std::to_string(user.cuda->part(0)))};
    if (user.cudnn_major) names.push_back(compose("libcudnn.so.{}", *user.cudnn_major));
    for (const std::string& name : names) {
      const LibraryFile* file = find_opened(user, name);
      std::erase(user.nvidia, user.loads(name));
      if (file != nullptr) user.nvidia.push_back(file);
      if (file == nullptr) user.missing.push_back(name);
    }
  }

  const GpuContext& m_context;
  std::vector<CudaUser> m_users;
  std::set<const Library*> m_seen;
};

}  // namespace

std::string as_soname(std::string_view name) {
  if (is_library_name(name, Os::windows) && contains(name, "64_")) {
    const std::string file = lower(name);
    std::string number(before(before(after(file, "64_"), "."), "_"));
    // "12" is a major version; "92" and "110" end in the minor one.
    if (number.size() > 2 || (number.size() == 2 && number[0] != '1')) number.insert(number.size() - 1, ".");
    return compose("lib{}.so.{}", before(file, "64_"), number);
  }
  const std::string_view file = before(file_name(name), ".dylib");
  return name.ends_with(".dylib") ? compose("{}.so.{}", before(file, "."), after(file, "."))
                                  : std::string(name);
}

const LibraryFile* CudaUser::loads(std::string_view stem) const {
  const auto found = std::find_if(nvidia.begin(), nvidia.end(), [&](const LibraryFile* file) {
    return as_soname(file_name(file->path)).starts_with(as_soname(stem));
  });
  return found == nvidia.end() ? nullptr : *found;
}

std::string build_setting(const GpuContext& context, const FrameworkRow& framework, const Package& package,
                          std::string_view name) {
  if (framework.build_file.empty()) return "";
  const std::string path = join_path(package.directory, framework.build_file);
  return ask_text(context.files(), path, {"setting", name},
                  [&] { return setting_in(context.files().read_text(path).value_or(""), name); });
}

std::vector<CudaUser> find_cuda_users(const GpuContext& context) { return UserFinder(context).find(); }

}  // namespace stackmend
