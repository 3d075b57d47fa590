// The part of load_causes.h for a file that is there and cannot be loaded at all.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/load_causes.h"

namespace stackmend {
namespace {

std::string cpu_label(const std::string& architecture, Os os) {
  if (os == Os::windows && architecture == "i686") return "32-bit x86";
  return os == Os::linux ? architecture : replace_all(architecture, "aarch64", "arm64");
}

std::string defect_of(const LibraryFile& file, Os os) {
  if (file.kind != FileKind::file)
    return file.kind == FileKind::directory ? "is a directory, not a library"
                                            : "is a pipe, socket or device, not a library";
  const std::string_view bytes = file.library->bytes();
  const BinaryDefect defect = file.library->defect();
  if (bytes.empty()) return "is empty";
  if (file.is_sound()) return compose("was replaced by {}", file.library->own_name());
  if (defect == BinaryDefect::truncated)
    return compose("is cut short: it has {} bytes, and needs at least {}", file.size,
                   file.library->needed_size());
  if (os_of_binary(bytes) == os)
    return defect == BinaryDefect::too_short ? compose("is cut short: it has {} bytes", file.size)
                                             : compose("has damaged {} headers", format_name(os));
  if (bytes.starts_with("version https://git-lfs")) return "is a Git LFS pointer, not the library itself";
  return trim(bytes.substr(0, 64)).starts_with('<')
             ? "is a web page, not a library"
             : compose("is not a library: it has no {} header", format_name(os));
}

// The CPU or system that a file was built for, if that is not this one.
std::string foreign_target_of(const LibraryFile& file, const Loader& system) {
  if (file.library == nullptr) return "";
  const std::optional<Os> os = os_of_binary(file.library->bytes());
  if (os && os != system.os()) return std::string(label_of(*os));
  return file.is_sound() && !system.accepts(file) ? cpu_label(file.library->architecture(), system.os()) : "";
}

}  // namespace

LoadCause describe_unfit_file(const LibraryFile& file, const LoadContext& context) {
  LoadCause cause;
  cause.path = file.path;
  cause.provider = context.owner_of_contents(file.path);
  cause.key = damage_key(cause.provider, file.path);
  cause.is_damage = true;
  const std::string foreign = foreign_target_of(file, context.system);
  const Os os = context.system.os();
  const std::string here = compose("{} {}", cpu_label(context.system.architecture(), os), label_of(os));
  const bool is_unreadable = file.kind == FileKind::unreadable;
  const std::string problem = is_unreadable     ? "may not be read by this user"
                              : foreign.empty() ? defect_of(file, os)
                                                : compose("is built for {}, and this is {}", foreign, here);
  // conda's libcblas is only a link to OpenBLAS, and it is that file which is damaged.
  const std::string target = context.system.machine().files.real_path(file.path);
  const bool is_other_library = before(file_name(target), ".") != before(file_name(file.path), ".");
  const std::string& path = is_other_library ? target : file.path;
  cause.finding = {.code = is_unreadable     ? Code::permission_denied
                           : foreign.empty() ? Code::corrupt_file
                                             : Code::wrong_architecture,
                   .subject = std::string(file_name(path)),
                   .summary = context.describe(path) + " " + problem,
                   .evidence = {{.text = "the file", .path = path}}};
  if (is_other_library)
    cause.finding.evidence.push_back({.text = "a link to it, which is loaded", .path = file.path});
  cause.symptom = std::string(file_name(path)) + " " + problem;
  if (!foreign.empty() && cause.provider == nullptr)
    cause.key = "architecture " + std::string(parent_path(file.path));
  if (is_unreadable && os == Os::windows) {
    cause.finding.remedies.push_back(
        {"have its owner, or an administrator, give this user the right to read it"});
  } else if (is_unreadable) {
    cause.finding.remedies.push_back({"have its owner make it, and the directories above it, readable",
                                      false,
                                      {ManualCommand{{"chmod", "a+rX", file.path}}}});
  } else if (cause.provider != nullptr) {
    cause.finding.remedies.push_back(context.advisor->reinstall(*cause.provider));
  } else {
    cause.finding.remedies.push_back(
        {foreign.empty() ? "replace the file with a whole copy" : "replace it with a build for " + here});
  }
  return cause;
}

}  // namespace stackmend
