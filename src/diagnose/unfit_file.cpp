// The part of load_causes.h for a file that is there and cannot be loaded at all.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/load_causes.h"

namespace stackmend {
namespace {

std::string defect_of(const LibraryFile& file) {
  if (file.kind != FileKind::file)
    return file.kind == FileKind::folder ? "is a folder, not a library"
                                         : "is a pipe, socket or device, not a library";
  const std::string_view bytes = file.library->bytes();
  const ElfFile& elf = file.library->elf();
  if (bytes.empty()) return "is empty";
  if (elf.defect == ElfDefect::truncated)
    return compose("is cut short: it has {} bytes, and needs at least {}", bytes.size(), elf.mapped_size);
  if (bytes.starts_with("\177ELF"))
    return elf.defect == ElfDefect::too_short ? compose("is cut short: it has {} bytes", bytes.size())
                                              : "has damaged ELF headers";
  if (bytes.starts_with("version https://git-lfs")) return "is a Git LFS pointer, not the library itself";
  return trim(bytes.substr(0, 64)).starts_with('<') ? "is a web page, not a library"
                                                    : "is not a library: it has no ELF header";
}

// The CPU or system that a file was built for, if that is not this one.
std::string foreign_target_of(const LibraryFile& file, const ElfSystem& system) {
  if (file.library == nullptr) return "";
  const std::string_view bytes = file.library->bytes();
  const ElfFile& elf = file.library->elf();
  if (bytes.starts_with("\xCF\xFA\xED\xFE") || bytes.starts_with("\xCA\xFE\xBA\xBE")) return "macOS";
  if (bytes.starts_with("MZ\x90")) return "Windows";
  return elf.defect == ElfDefect::none && elf.platform != system.platform() ? elf.platform.architecture()
                                                                            : "";
}

}  // namespace

LoadCause describe_unfit_file(const LibraryFile& file, const LoadContext& context) {
  LoadCause cause;
  cause.path = file.path;
  cause.provider = context.owner_of(file.path);
  cause.key = damage_key(cause.provider, file.path);
  cause.is_damage = true;
  const std::string foreign = foreign_target_of(file, context.system);
  const bool is_unreadable = file.kind == FileKind::unreadable;
  const std::string problem = is_unreadable     ? "may not be read by this user"
                              : foreign.empty() ? defect_of(file)
                                                : compose("is built for {}, and this is {} Linux", foreign,
                                                          context.system.platform().architecture());
  cause.finding = {.code = is_unreadable     ? "permission-denied"
                           : foreign.empty() ? "corrupt-file"
                                             : "wrong-architecture",
                   .subject = std::string(file_name(file.path)),
                   .summary = context.describe(file.path) + " " + problem,
                   .evidence = {{.text = "the file", .path = file.path}}};
  cause.symptom = std::string(file_name(file.path)) + " " + problem;
  if (!foreign.empty() && cause.provider == nullptr)
    cause.key = "architecture " + std::string(parent_path(file.path));
  if (is_unreadable) {
    cause.finding.remedies.push_back({"have its owner make it, and the folders above it, readable",
                                      false,
                                      {ManualCommand{{"chmod", "a+rX", file.path}}}});
  } else if (cause.provider != nullptr) {
    cause.finding.remedies.push_back(context.advisor->reinstall(*cause.provider));
  } else {
    cause.finding.remedies.push_back(
        {foreign.empty()
             ? "replace the file with a whole copy"
             : "replace it with a build for " + context.system.platform().architecture() + " Linux"});
  }
  return cause;
}

}  // namespace stackmend
