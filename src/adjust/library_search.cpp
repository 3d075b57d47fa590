// A library that the linker or the loader asks for by name.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/elf.h"

namespace stackmend::adjust {
namespace {

bool holds_stubs(std::string_view folder) { return file_name(folder) == "stubs"; }

bool offer_linked(FailureContext& failure, const SurveyedFolder& folder, const std::string& name) {
  if (!folder.has_file(name) || !is_usable_library(failure, folder, name)) return false;
  Invocation changed = failure.invocation;
  add_library_folder(failure, changed, folder.path);
  return failure.offer({compose("link the {} in {}", name, folder.path), "", changed});
}

// Wheels and run-time packages have only libcudnn.so.9, and -lcudnn looks for libcudnn.so.
bool offer_versioned(FailureContext& failure, const SurveyedFolder& folder, const std::string& name) {
  for (const FolderEntry& entry : folder.listing) {
    if (!entry.name.starts_with(name + ".") || !is_shared_library_name(entry.name) ||
        contains(folder.path, "\"") || !is_usable_library(failure, folder, entry.name))
      continue;
    const std::string path = join_path(folder.path, entry.name);
    Invocation changed = failure.invocation;
    changed.link_names[name] = path;
    if (!is_default_library_folder(folder.path)) add_library_folder(failure, changed, folder.path);
    return failure.offer({compose("link {} as {}", path, name), "", changed});
  }
  return false;
}

}  // namespace

bool is_default_library_folder(std::string_view folder) {
  const Strings& patterns = adjustment_facts().list("default_library_folders");
  const auto depth = [](std::string_view path) { return std::count(path.begin(), path.end(), '/'); };
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    return depth(pattern) == depth(folder) && matches_glob(pattern, folder);
  });
}

bool is_usable_library(const FailureContext& failure, const SurveyedFolder& folder, const std::string& name) {
  const bool is_other_system =
      folder.has_file("libc.so") || folder.has_file("libc.so.6") || folder.has_file("crt2.o");
  if (is_other_system && !is_default_library_folder(folder.path)) return false;
  const std::optional<MappedFile> file = failure.files.map(join_path(folder.path, name));
  if (!file) return false;
  const ElfFile elf(file->bytes);
  // An archive or a linker script.
  if (elf.defect == BinaryDefect::other_format || elf.defect == BinaryDefect::too_short)
    return !contains(name, ".so.");
  return elf.defect == BinaryDefect::none && elf.platform.architecture() == failure.machine.architecture;
}

Strings run_path_options(const FailureContext& failure, const std::string& folder) {
  if (holds_stubs(folder)) return {};
  return {(failure.tools.direct() == "nvcc" ? "-Xlinker=-rpath=" : "-Wl,-rpath,") + folder};
}

void add_library_folder(const FailureContext& failure, Invocation& invocation, const std::string& folder) {
  if (is_one_of(failure.tools.direct(), {"compiler", "nvcc"})) {
    add_once(invocation.arguments, "-L" + folder);
    for (const std::string& option : run_path_options(failure, folder))
      add_once(invocation.arguments, option);
    return;
  }
  invocation.prepend_folder("LIBRARY_PATH", folder);
  if (!holds_stubs(folder)) invocation.prepend_folder("LD_RUN_PATH", folder);
}

bool find_link_library(FailureContext& failure) {
  const std::string library = failure.clue().field("library");
  if (library.empty() || contains(library, "/") || !failure.clue().field("symbol").empty()) return false;
  const bool is_file_name = is_shared_library_name(library) || library.ends_with(".a");
  const std::string shared =
      is_file_name ? library : compose("lib{}.{}", library, failure.machine.os == Os::macos ? "dylib" : "so");
  return failure.survey.walk([&](const SurveyedFolder& folder) {
    return offer_linked(failure, folder, shared) ||
           offer_linked(failure, folder, compose("lib{}.a", library));
  }) || failure.survey.walk([&](const SurveyedFolder& folder) {
    return offer_versioned(failure, folder, shared);
  });
}

bool find_loaded_library(FailureContext& failure) {
  // Where `check` has judged the fault, it knows better which copy would load.
  if (failure.fault.look != "library") return false;
  const std::string name(file_name(failure.fault.wanted));
  return failure.survey.walk([&](const SurveyedFolder& folder) {
    if (!folder.has_file(name) || holds_stubs(folder.path) || !is_usable_library(failure, folder, name))
      return false;
    Invocation changed = failure.invocation;
    changed.prepend_folder("LD_LIBRARY_PATH", folder.path);
    return failure.offer({compose("load the {} in {}", name, folder.path), "", changed});
  });
}

}  // namespace stackmend::adjust
