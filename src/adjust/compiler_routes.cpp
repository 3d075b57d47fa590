// The ways by which an option can reach the compiler, from the plainest to the one that no build can miss.
#include "adjust/failure_context.h"
#include "base/path.h"

namespace stackmend::adjust {
namespace {

enum class Route { arguments, variables, shim, make_shim, inside_gcc, inside_clang };

// Where the build names a compiler by its full path, that path.
std::string compiler_by_path(const FailureContext& failure) {
  const std::string directory = failure.cmake_directory();
  const std::string cache =
      directory.empty() ? "" : failure.files.read_text(directory + "/CMakeCache.txt").value_or("");
  for (const std::string_view key : {"\nCMAKE_CXX_COMPILER:", "\nCMAKE_C_COMPILER:"}) {
    if (contains(cache, key)) return std::string(after(before(after(cache, key), "\n"), "="));
  }
  return "";
}

std::vector<Route> routes_for(const FailureContext& failure, const OptionRequest& request) {
  if (is_one_of(failure.tools.direct(), {"compiler", "nvcc"})) return {Route::arguments};
  if (request.options.is_for_nvcc()) return {Route::variables, Route::shim, Route::make_shim};
  const Invocation& now = failure.invocation;
  const std::string cached = compiler_by_path(failure);
  const std::string compiler = cached.empty() ? find_on_path(failure.command_machine, "cc") : cached;
  const bool is_clang = contains(failure.files.real_path(compiler), "clang") ||
                        contains(failure.clue().lead, "clang") ||
                        contains(now.variable("CC") + now.variable("CXX"), "clang");
  const Route inside = is_clang ? Route::inside_clang : Route::inside_gcc;
  // The way that has worked for this build comes first.
  if (!cached.empty() || now.inside_gcc.is_for_host() || now.inside_clang.is_for_host())
    return {inside, Route::shim};
  if (now.shimmed.is_for_host()) return {Route::shim, inside};
  return {Route::variables, Route::shim, inside};
}

void add_arguments(const FailureContext& failure, const CompilerOptions& options, Invocation& changed) {
  Strings added;
  for (const Strings* list : {&options.c, &options.cxx, &options.fortran}) {
    for (const std::string& option : *list) {
      const bool is_for_host =
          failure.tools.direct() == "nvcc" && (option.starts_with("-W") || option.starts_with("-f"));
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
std::string add_variables(const FailureContext& failure, const OptionRequest& request, Invocation& changed) {
  const CompilerOptions& options = request.options;
  const std::vector<BuildTool>& tools = adjustment_facts().tools;
  const auto tool = std::ranges::find(tools, failure.tools.direct(), &BuildTool::kind);
  if (!options.fortran.empty()) return "";
  const std::string makefile = failure.makefile_text();
  Strings names;
  for (const auto& [variable, words] : {std::pair(&BuildTool::c, options.c),
                                        {&BuildTool::cxx, options.cxx},
                                        {&BuildTool::link, options.link}}) {
    if (words.empty()) continue;
    if (request.must_come_last || tool == tools.end() || ((*tool).*variable).empty()) return "";
    const std::string& name = (*tool).*variable;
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

void force_rebuild(const FailureContext& failure, Invocation& changed) {
  if (const std::string directory = failure.cmake_directory(); !directory.empty()) {
    add_once(changed.preparations, Strings{"cmake", "--build", directory, "--target", "clean"});
  } else if (failure.tools.direct() == "ninja") {
    Strings clean = {changed.arguments[failure.tools.program_index()], "-t", "clean"};
    const auto directory_option = std::find(changed.arguments.begin(), changed.arguments.end() - 1, "-C");
    if (*directory_option == "-C") clean.insert(clean.begin() + 1, directory_option, directory_option + 2);
    add_once(changed.preparations, clean);
  } else if (failure.tools.direct() == "make") {
    add_once(changed.arguments, "-B");
  } else if (failure.tools.uses("make")) {
    changed.append_words("MAKEFLAGS", {"-B"});
  }
}

// In words; empty where the route is closed.
std::string take_route(const FailureContext& failure, const OptionRequest& request, Route route,
                       Invocation& changed) {
  // ccache would not see these options, and would mix up what was built with and without them.
  if (route >= Route::inside_gcc && !find_on_path(failure.command_machine, "ccache").empty())
    changed.variables["CCACHE_DISABLE"] = "1";
  switch (route) {
    case Route::arguments:
      add_arguments(failure, request.options, changed);
      return "on the command line";
    case Route::variables: {
      const std::string names = add_variables(failure, request, changed);
      return names.empty() ? "" : "in " + names;
    }
    case Route::shim:
      changed.shimmed.add(request.options);
      return "through a compiler shim on PATH";
    case Route::make_shim:
      changed.shimmed.add(request.options);
      changed.gives_nvcc_to_make = true;
      return assigns(failure.makefile_text(), "NVCC") ? "through a shim as make's NVCC" : "";
    case Route::inside_gcc:
      changed.inside_gcc.add(request.options);
      return "through a shim on gcc's COMPILER_PATH";
    case Route::inside_clang:
      changed.inside_clang.add(request.options);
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

bool offer_options(FailureContext& failure, const OptionRequest& request, Invocation base) {
  if (request.needs_rebuild) force_rebuild(failure, base);
  for (const Route route : routes_for(failure, request)) {
    Invocation changed = base;
    const std::string how = take_route(failure, request, route, changed);
    if (!how.empty() && failure.offer({request.goal, how, changed, request.caution})) return true;
  }
  return false;
}

}  // namespace stackmend::adjust
