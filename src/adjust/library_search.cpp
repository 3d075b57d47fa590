// A library that the linker or the loader asks for by name.
#include "adjust/scene.h"
#include "base/format.h"
#include "base/path.h"
#include "formats/elf.h"

namespace stackmend::adjust {
namespace {

bool holds_stubs(std::string_view folder) { return file_name(folder) == "stubs"; }

bool offer_linked(Scene& scene, const SurveyedFolder& folder, const std::string& name) {
  if (!folder.has_file(name) || !is_usable_library(scene, folder, name)) return false;
  Invocation changed = scene.invocation;
  add_library_folder(scene, changed, folder.path);
  return scene.offer({compose("link the {} in {}", name, folder.path), "", changed});
}

// Wheels and run-time packages have only libcudnn.so.9, and -lcudnn looks for libcudnn.so.
bool offer_versioned(Scene& scene, const SurveyedFolder& folder, const std::string& name) {
  for (const FolderEntry& entry : folder.listing) {
    if (!entry.name.starts_with(name + ".") || !is_shared_library_name(entry.name) ||
        contains(folder.path, "\"") || !is_usable_library(scene, folder, entry.name))
      continue;
    const std::string path = join_path(folder.path, entry.name);
    Invocation changed = scene.invocation;
    changed.link_names[name] = path;
    if (!is_default_library_folder(folder.path)) add_library_folder(scene, changed, folder.path);
    return scene.offer({compose("link {} as {}", path, name), "", changed});
  }
  return false;
}

}  // namespace

bool is_default_library_folder(std::string_view folder) {
  const Strings& patterns = knowledge().list("default_library_folders");
  const auto depth = [](std::string_view path) { return std::count(path.begin(), path.end(), '/'); };
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    return depth(pattern) == depth(folder) && matches_glob(pattern, folder);
  });
}

bool is_usable_library(const Scene& scene, const SurveyedFolder& folder, const std::string& name) {
  const bool is_other_system =
      folder.has_file("libc.so") || folder.has_file("libc.so.6") || folder.has_file("crt2.o");
  if (is_other_system && !is_default_library_folder(folder.path)) return false;
  const std::optional<MappedFile> file = scene.files.map(join_path(folder.path, name));
  if (!file) return false;
  const ElfFile elf(file->bytes);
  // An archive or a linker script.
  if (elf.defect == BinaryDefect::other_format || elf.defect == BinaryDefect::too_short)
    return !contains(name, ".so.");
  return elf.defect == BinaryDefect::none && elf.platform.architecture() == scene.machine.architecture;
}

Strings run_path_options(const Scene& scene, const std::string& folder) {
  if (holds_stubs(folder)) return {};
  return {(scene.tools.direct() == "nvcc" ? "-Xlinker=-rpath=" : "-Wl,-rpath,") + folder};
}

void add_library_folder(const Scene& scene, Invocation& invocation, const std::string& folder) {
  if (is_one_of(scene.tools.direct(), {"compiler", "nvcc"})) {
    add_once(invocation.arguments, "-L" + folder);
    for (const std::string& option : run_path_options(scene, folder)) add_once(invocation.arguments, option);
    return;
  }
  invocation.prepend_folder("LIBRARY_PATH", folder);
  if (!holds_stubs(folder)) invocation.prepend_folder("LD_RUN_PATH", folder);
}

bool find_link_library(Scene& scene) {
  const std::string library = scene.clue().field("library");
  if (library.empty() || contains(library, "/") || !scene.clue().field("symbol").empty()) return false;
  const bool is_file_name = is_shared_library_name(library) || library.ends_with(".a");
  const std::string shared =
      is_file_name ? library : compose("lib{}.{}", library, scene.machine.os == Os::macos ? "dylib" : "so");
  return scene.survey.walk([&](const SurveyedFolder& folder) {
    return offer_linked(scene, folder, shared) || offer_linked(scene, folder, compose("lib{}.a", library));
  }) || scene.survey.walk([&](const SurveyedFolder& folder) {
    return offer_versioned(scene, folder, shared);
  });
}

bool find_loaded_library(Scene& scene) {
  // Where `check` has judged the fault, it knows better which copy would load.
  if (scene.fault.look != "library") return false;
  const std::string name(file_name(scene.fault.wanted));
  return scene.survey.walk([&](const SurveyedFolder& folder) {
    if (!folder.has_file(name) || holds_stubs(folder.path) || !is_usable_library(scene, folder, name))
      return false;
    Invocation changed = scene.invocation;
    changed.prepend_folder("LD_LIBRARY_PATH", folder.path);
    return scene.offer({compose("load the {} in {}", name, folder.path), "", changed});
  });
}

}  // namespace stackmend::adjust
