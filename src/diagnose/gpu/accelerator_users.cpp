#include "diagnose/gpu/accelerator_users.h"

#include <set>

#include "base/format.h"
#include "base/path.h"
#include "knowledge/amd_targets.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

class AcceleratorUserFinder {
 public:
  AcceleratorUserFinder(const GpuContext& context, Accelerator accelerator)
      : m_context(context), m_accelerator(accelerator) {}

  std::vector<AcceleratorUser> find(const std::vector<CudaUser>& cuda_users) {
    for (const Package* package : m_context.examined) {
      const FrameworkRow* framework = m_context.framework_of(package);
      const auto is_its_cuda_build = [&](const CudaUser& user) { return user.package == package; };
      if (framework != nullptr && std::ranges::none_of(cuda_users, is_its_cuda_build))
        add_framework(*framework, *package);
    }
    std::set<const Library*> seen;
    for (const ProcessLibraries& process : m_context.processes) {
      for (const LibraryFile* file : process.libraries) {
        if (file->is_sound() && seen.insert(file->library).second) add_file(*file, process);
      }
    }
    std::stable_partition(m_users.begin(), m_users.end(),
                          [](const AcceleratorUser& user) { return user.framework != nullptr; });
    return std::move(m_users);
  }

 private:
  bool is_makers(std::string_view name) const {
    if (m_accelerator == Accelerator::xpu)
      return name.starts_with("libsycl.so") || matches_glob("sycl[0-9]*.dll", name);
    return matches_any(m_patterns, name);
  }

  AcceleratorUser& user_for(const Package* package, const std::string& path) {
    const FrameworkRow* framework = m_context.framework_of(package);
    const std::string label = package != nullptr ? package->label() : std::string(file_name(path));
    for (AcceleratorUser& user : m_users) {
      if (user.label == label || (framework != nullptr && user.framework == framework)) return user;
    }
    return m_users.emplace_back(AcceleratorUser{package, label, framework});
  }

  void add_framework(const FrameworkRow& framework, const Package& package) {
    const auto setting = [&](std::string_view name) {
      return build_setting(m_context, framework, package, name);
    };
    if (m_accelerator == Accelerator::xpu) {
      if (is_one_of(setting("hip"), {"", "None"}) && !is_one_of(setting("xpu"), {"", "None"}))
        user_for(&package, "");
    } else if (const std::string hip = setting("hip"); !is_one_of(hip, {"", "None"})) {
      user_for(&package, "").version = Version::parse(before(hip, "-"));
    } else if (matches_any(framework.rocm_packages, package.key) || setting("is_rocm_build") == "True") {
      user_for(&package, "");
    }
  }

  void add_file(const LibraryFile& file, const ProcessLibraries& process) {
    const bool is_target = file.path == m_context.target.path;
    const bool needs_makers =
        std::ranges::any_of(file.library->needed(), [&](std::string_view name) { return is_makers(name); });
    const bool is_makers_own = (needs_makers || is_target) && is_makers(file_name(file.path));
    if (is_target ? !needs_makers && !is_makers_own : !needs_makers || is_makers_own) return;
    AcceleratorUser& user = user_for(m_context.owner_of(file.path), file.path);
    user.files.push_back(&file);
    for (const LibraryFile* other : process.libraries) {
      if (other->is_sound() && includes(file.library->needed(), other->library->own_name()) &&
          is_makers(file_name(other->path)))
        add_once(user.makers, other);
    }
  }

  Strings rocm_patterns() const {
    Strings patterns;
    for (const RocmRow* row : m_context.tables.rows<RocmRow>())
      patterns.insert(patterns.end(), row->libraries.begin(), row->libraries.end());
    return patterns;
  }

  const GpuContext& m_context;
  const Accelerator m_accelerator;
  const Strings m_patterns = rocm_patterns();
  std::vector<AcceleratorUser> m_users;
};

std::string_view container_options(Accelerator accelerator) {
  return accelerator == Accelerator::rocm ? "--device /dev/kfd --device /dev/dri" : "--device /dev/dri";
}

}  // namespace

std::string AcceleratorUser::subject() const {
  if (framework != nullptr) return framework->name;
  return package != nullptr ? package->name : label;
}

std::vector<AcceleratorUser> find_accelerator_users(const GpuContext& context, Accelerator accelerator,
                                                    const std::vector<CudaUser>& cuda_users) {
  return AcceleratorUserFinder(context, accelerator).find(cuda_users);
}

const AcceleratorUser* first_reliant_user(const GpuContext& context,
                                          const std::vector<AcceleratorUser>& users) {
  const auto found = std::ranges::find_if(users, [&](const AcceleratorUser& user) {
    return user.package == nullptr || !context.is_listed(&UsageRow::optional_gpu_code, user.package->key);
  });
  return found == users.end() ? nullptr : &*found;
}

Finding blocked_device_finding(const GpuContext& context, const BlockedDevice& blocked,
                               const std::string& gpu, const AcceleratorUser& user, Accelerator accelerator) {
  Finding finding{.code = blocked.is_absent ? Code::driver_missing : Code::permission_denied,
                  .subject = blocked.path,
                  .effect = compose("{} finds no GPU", user.label)};
  const bool is_container = context.gpu.is_container;
  if (blocked.is_absent) {
    finding.summary = is_container ? compose("this container was started without its GPU, {}", gpu)
                                   : compose("{} is absent, so {} cannot be reached", blocked.path, gpu);
    if (is_container) finding.evidence.push_back({blocked.path + " is absent"});
    finding.remedies = {
        {is_container ? compose("start it with `docker run {}`", container_options(accelerator))
                      : "reboot; if it stays absent, the kernel's log says why its driver did not start"}};
    return finding;
  }
  finding.summary = compose("this user may not open {}, through which {} is reached", blocked.path, gpu);
  const std::string user_name = context.system.machine().variable("USER");
  if (blocked.group.empty()) {
    finding.remedies = {{"give it to the group render with a udev rule, in mode 0660, and join that group"}};
  } else if (is_container) {
    finding.remedies = {{compose("start the container with `--group-add {}`", blocked.group)}};
  } else {
    Remedy& remedy =
        finding.remedies.emplace_back(Remedy{compose("join the group {}, and log in again", blocked.group)});
    if (!user_name.empty())
      remedy.actions = {ManualCommand{{"sudo", "usermod", "-aG", blocked.group, user_name}}};
  }
  return finding;
}

void note_absent_gpu(const GpuContext& context, const AcceleratorUser& user, Accelerator accelerator,
                     Report& report) {
  const GpuMachine& gpu = context.gpu;
  // judge_unused_gpu says that it is built for another maker's.
  if (gpu.main_accelerator() && user.framework != nullptr) return;
  if (!gpu.is_given && (gpu.is_wsl || gpu.driver == GpuMachine::Driver::unreadable)) {
    report.unknown.push_back(
        {"whether a GPU can run " + user.label,
         compose("no file shows an {} GPU here; give one with --gpu", maker_of(accelerator))});
    return;
  }
  const std::string hint =
      compose("; if the host has one, start the container with {}", container_options(accelerator));
  report.findings.push_back(
      {.code = Code::driver_missing,
       .severity = Severity::note,
       .subject = "driver",
       .summary = compose("{} is built for {}, and there is no {} GPU or driver here{}", user.label,
                          label_of(accelerator), maker_of(accelerator), gpu.is_container ? hint : "")});
}

}  // namespace stackmend
