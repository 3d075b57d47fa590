// The ways by which an option can reach the compiler, from the plainest to the one that no build can miss.
#include "adjust/scene.h"
#include "base/path.h"

namespace stackmend::adjust {
namespace {

enum class Route { arguments, variables, shim, make_shim, inside_gcc, inside_clang };

// Where the build names a compiler by its full path, that path.
std::string compiler_by_path(const Scene& scene) {
  const std::string folder = scene.cmake_folder();
  const std::string cache =
      folder.empty() ? "" : scene.files.read_text(folder + "/CMakeCache.txt").value_or("");
  for (const std::string_view key : {"\nCMAKE_CXX_COMPILER:", "\nCMAKE_C_COMPILER:"}) {
    if (contains(cache, key)) return std::string(after(before(after(cache, key), "\n"), "="));
  }
  return "";
}

std::vector<Route> routes_for(const Scene& scene, const OptionWish& wish) {
  if (is_one_of(scene.tools.direct(), {"compiler", "nvcc"})) return {Route::arguments};
  if (wish.options.is_for_nvcc()) return {Route::variables, Route::shim, Route::make_shim};
  const Invocation& now = scene.invocation;
  const std::string cached = compiler_by_path(scene);
  const std::string compiler = cached.empty() ? scene.on_path("cc") : cached;
  const bool is_clang = contains(scene.files.real_path(compiler), "clang") ||
                        contains(scene.clue().lead, "clang") ||
                        contains(now.variable("CC") + now.variable("CXX"), "clang");
  const Route inside = is_clang ? Route::inside_clang : Route::inside_gcc;
  // The way that has worked for this build comes first.
  if (!cached.empty() || now.inside_gcc.is_for_host() || now.inside_clang.is_for_host())
    return {inside, Route::shim};
  if (now.shimmed.is_for_host()) return {Route::shim, inside};
  return {Route::variables, Route::shim, inside};
}

void add_arguments(const Scene& scene, const CompilerOptions& options, Invocation& changed) {
  Strings added;
  for (const Strings* list : {&options.c, &options.cxx, &options.fortran}) {
    for (const std::string& option : *list) {
      const bool is_for_host =
          scene.tools.direct() == "nvcc" && (option.starts_with("-W") || option.starts_with("-f"));
      add_once(added, is_for_host ? "-Xcompiler=" + option : option);
    }
  }
  added.insert(added.end(), options.nvcc.begin(), options.nvcc.end());
  added.insert(added.end(), options.link.begin(), options.link.end());
  for (const std::string& option : added) {
    if (!option.starts_with("-std=")) continue;
    std::erase_if(changed.arguments, [](const std::string& word) { return word.starts_with("-std="); });
  }
  changed.arguments.insert(changed.arguments.end(), added.begin(), added.end());
}

// make's built-in rules read the variable, but a recipe of its own does so only by name.
bool ignores(std::string_view makefile, std::string_view variable) {
  const std::vector<std::string_view> lines = split_lines(makefile);
  const auto reads_another = [](std::string_view line) {
    return is_one_of(before(line, " "), {"include", "-include"});
  };
  if (contains_word(makefile, variable) || std::any_of(lines.begin(), lines.end(), reads_another))
    return false;
  return std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
    const std::string_view program = file_name(before(trim(line), " "));
    return line.starts_with('\t') && (is_compiler(program) || is_one_of(program, {"$(CC)", "$(CXX)"}));
  });
}

// Only where the variable adds to the build's own options: CFLAGS often replaces them, -O2 included.
std::string add_variables(const Scene& scene, const OptionWish& wish, Invocation& changed) {
  const CompilerOptions& options = wish.options;
  const auto tool = std::find_if(knowledge().rows("tool").begin(), knowledge().rows("tool").end(),
                                 [&](const Table& row) { return row.text("kind") == scene.tools.direct(); });
  const std::string makefile = scene.makefile_text();
  Strings names;
  for (const auto& [key, words] : std::map<std::string, Strings>{
           {"c", options.c}, {"cxx", options.cxx}, {"fortran", options.fortran}, {"link", options.link}}) {
    if (words.empty()) continue;
    if (wish.must_come_last || tool == knowledge().rows("tool").end() || !tool->has(key)) return "";
    const std::string& name = tool->text(key);
    if (assigns(makefile, name) || ignores(makefile, name) ||
        std::any_of(words.begin(), words.end(), [](auto& word) { return contains(word, " "); }))
      return "";
    if (!includes(names, name)) changed.append_words(name, words);
    add_once(names, name);
  }
  if (!options.refused_architectures.empty()) return "";
  if (!options.nvcc.empty()) changed.append_words(names.emplace_back("NVCC_APPEND_FLAGS"), options.nvcc);
  return join(names, " and ");
}

void force_rebuild(const Scene& scene, Invocation& changed) {
  if (const std::string folder = scene.cmake_folder(); !folder.empty()) {
    add_once(changed.preparations, Strings{"cmake", "--build", folder, "--target", "clean"});
  } else if (scene.tools.direct() == "ninja") {
    Strings clean = {changed.arguments[scene.tools.program_index()], "-t", "clean"};
    const auto folder_option = std::find(changed.arguments.begin(), changed.arguments.end() - 1, "-C");
    if (*folder_option == "-C") clean.insert(clean.begin() + 1, folder_option, folder_option + 2);
    add_once(changed.preparations, clean);
  } else if (scene.tools.direct() == "make") {
    add_once(changed.arguments, "-B");
  } else if (scene.tools.uses("make")) {
    changed.append_words("MAKEFLAGS", {"-B"});
  }
}

// In words; empty where the route is closed.
std::string take_route(const Scene& scene, const OptionWish& wish, Route route, Invocation& changed) {
  // ccache would not see these options, and would mix up what was built with and without them.
  if (route >= Route::inside_gcc && !scene.on_path("ccache").empty())
    changed.variables["CCACHE_DISABLE"] = "1";
  switch (route) {
    case Route::arguments:
      add_arguments(scene, wish.options, changed);
      return "on the command line";
    case Route::variables: {
      const std::string names = add_variables(scene, wish, changed);
      return names.empty() ? "" : "in " + names;
    }
    case Route::shim:
      changed.shimmed.add(wish.options);
      return "through a compiler shim on PATH";
    case Route::make_shim:
      changed.shimmed.add(wish.options);
      changed.gives_nvcc_to_make = true;
      return assigns(scene.makefile_text(), "NVCC") ? "through a shim as make's NVCC" : "";
    case Route::inside_gcc:
      changed.inside_gcc.add(wish.options);
      return "through a shim on gcc's COMPILER_PATH";
    case Route::inside_clang:
      changed.inside_clang.add(wish.options);
      return "in clang's CCC_OVERRIDE_OPTIONS";
  }
  return "";
}

}  // namespace

bool assigns(std::string_view makefile, std::string_view variable) {
  const std::vector<std::string_view> lines = split_lines(makefile);
  return std::any_of(lines.begin(), lines.end(), [&](std::string_view line) {
    const std::string_view left = before(line, "=");
    if (left.size() == line.size() || left.ends_with('+')) return false;
    const std::vector<std::string_view> words = split_words(left.substr(0, left.find_last_not_of(":?!") + 1));
    return !words.empty() && words.back() == variable;
  });
}

bool offer_options(Scene& scene, const OptionWish& wish, Invocation base) {
  if (wish.needs_rebuild) force_rebuild(scene, base);
  for (const Route route : routes_for(scene, wish)) {
    Invocation changed = base;
    const std::string how = take_route(scene, wish, route, changed);
    if (!how.empty() && scene.offer({wish.goal, how, changed, wish.caution})) return true;
  }
  return false;
}

}  // namespace stackmend::adjust
