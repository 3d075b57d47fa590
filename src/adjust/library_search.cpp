// A library that the linker or the loader asks for by name.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/elf.h"

namespace stackmend::adjust {
namespace {

bool holds_stubs(std::string_view directory) { return file_name(directory) == "stubs"; }

bool offer_linked(FailureContext& failure, const SurveyedDirectory& directory, const std::string& name) {
  if (!directory.has_file(name) || !is_usable_library(failure, directory, name)) return false;
  Invocation changed = failure.invocation;
  add_library_directory(failure, changed, directory.path);
  return failure.offer({compose("link the {} in {}", name, directory.path), "", changed});
}

// Wheels and run-time packages have only libcudnn.so.9, and -lcudnn looks for libcudnn.so.
bool offer_versioned(FailureContext& failure, const SurveyedDirectory& directory, const std::string& name) {
  for (const DirectoryEntry& entry : directory.listing) {
    if (!entry.name.starts_with(name + ".") || !is_shared_library_name(entry.name) ||
        contains(directory.path, "\"") || !is_usable_library(failure, directory, entry.name))
      continue;
    const std::string path = join_path(directory.path, entry.name);
    Invocation changed = failure.invocation;
    changed.link_names[name] = path;
    if (!is_default_library_directory(directory.path))
      add_library_directory(failure, changed, directory.path);
    return failure.offer({compose("link {} as {}", path, name), "", changed});
  }
  return false;
}

}  // namespace

bool is_default_library_directory(std::string_view directory) {
  const Strings& patterns = adjustment_facts().default_library_folders;
  const auto depth = [](std::string_view path) { return std::count(path.begin(), path.end(), '/'); };
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    return depth(pattern) == depth(directory) && matches_glob(pattern, directory);
  });
}

bool is_usable_library(const FailureContext& failure, const SurveyedDirectory& directory,
                       const std::string& name) {
  const bool is_other_system =
      directory.has_file("libc.so") || directory.has_file("libc.so.6") || directory.has_file("crt2.o");
  if (is_other_system && !is_default_library_directory(directory.path)) return false;
  const std::optional<MappedFile> file = failure.files.map(join_path(directory.path, name));
  if (!file) return false;
  const ElfFile elf(file->bytes);
  // An archive or a linker script.
  if (elf.defect == BinaryDefect::other_format || elf.defect == BinaryDefect::too_short)
    return !contains(name, ".so.");
  return elf.defect == BinaryDefect::none && elf.platform.architecture() == failure.machine.architecture;
}

Strings run_path_options(const FailureContext& failure, const std::string& directory) {
  if (holds_stubs(directory)) return {};
  return {(failure.tools.direct() == "nvcc" ? "-Xlinker=-rpath=" : "-Wl,-rpath,") + directory};
}

void add_library_directory(const FailureContext& failure, Invocation& invocation,
                           const std::string& directory) {
  if (is_one_of(failure.tools.direct(), {"compiler", "nvcc"})) {
    add_once(invocation.arguments, "-L" + directory);
    for (const std::string& option : run_path_options(failure, directory))
      add_once(invocation.arguments, option);
    return;
  }
  invocation.prepend_directory("LIBRARY_PATH", directory);
  if (!holds_stubs(directory)) invocation.prepend_directory("LD_RUN_PATH", directory);
}

bool find_link_library(FailureContext& failure) {
  const std::string library = failure.clue().field("library");
  if (library.empty() || contains(library, "/") || !failure.clue().field("symbol").empty()) return false;
  const bool is_file_name = is_shared_library_name(library) || library.ends_with(".a");
  const std::string shared =
      is_file_name ? library : compose("lib{}.{}", library, failure.machine.os == Os::macos ? "dylib" : "so");
  return failure.survey.walk([&](const SurveyedDirectory& directory) {
    return offer_linked(failure, directory, shared) ||
           offer_linked(failure, directory, compose("lib{}.a", library));
  }) || failure.survey.walk([&](const SurveyedDirectory& directory) {
    return offer_versioned(failure, directory, shared);
  });
}

bool find_loaded_library(FailureContext& failure) {
  // Where `check` has judged the fault, it knows better which copy would load.
  if (failure.fault.look != "library") return false;
  const std::string name(file_name(failure.fault.wanted));
  return failure.survey.walk([&](const SurveyedDirectory& directory) {
    if (!directory.has_file(name) || holds_stubs(directory.path) ||
        !is_usable_library(failure, directory, name))
      return false;
    Invocation changed = failure.invocation;
    changed.prepend_directory("LD_LIBRARY_PATH", directory.path);
    return failure.offer({compose("load the {} in {}", name, directory.path), "", changed});
  });
}

}  // namespace stackmend::adjust
