// nvcc's own conditions: the toolkit's version, the host compiler and the GPU architectures.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"
#include "locate/cuda.h"

namespace stackmend::adjust {
namespace {

bool is_python_build(const FailureContext& failure) {
  return failure.tools.uses("pip") || failure.tools.uses("uv") || failure.tools.uses("python");
}

// The one that the build most likely runs.
std::string nvcc_of(const FailureContext& failure) {
  const Invocation& now = failure.invocation;
  if (const std::string& program = now.arguments[failure.tools.program_index()];
      failure.tools.direct() == "nvcc")
    return contains(program, "/") ? join_path(now.directory, program)
                                  : find_on_path(failure.command_machine, program);
  return find_nvcc(failure.command_machine, failure.python,
                   is_python_build(failure) ? BuildKind::python : BuildKind::other);
}

bool offer_host_compiler(FailureContext& failure, const std::string& compiler) {
  const std::string goal = "give nvcc " + compiler;
  Invocation changed = failure.invocation;
  for (size_t i = 1; i < changed.arguments.size(); ++i) {
    std::string& word = changed.arguments[i];
    const std::string name(before(word, "="));
    if (is_one_of(changed.arguments[i - 1], {"-ccbin", "--compiler-bindir"})) word = compiler;
    if (name != word &&
        is_one_of(before(name, ":"), {"-ccbin", "--compiler-bindir", "-DCMAKE_CUDA_HOST_COMPILER"}))
      word = name + "=" + compiler;
  }
  if (failure.offer({goal, "on the command line", changed})) return true;
  if (changed != failure.invocation && failure.tools.direct() == "nvcc") return false;
  // PyTorch compares the version of CXX itself, before nvcc runs.
  changed = failure.invocation;
  if (contains(failure.clue().line, "required version by CUDA")) {
    const std::string name = replace_all(replace_all(file_name(compiler), "clang++", "clang"), "g++", "gcc");
    changed.variables["CC"] = join_path(parent_path(compiler), name);
    changed.variables["CXX"] = compiler;
    return failure.offer({goal, "by CC and CXX", changed});
  }
  if (failure.tools.uses("cmake") || changed.variables.contains("CUDAHOSTCXX"))
    changed.variables["CUDAHOSTCXX"] = compiler;
  return offer_options(failure, {.goal = goal, .options = {.nvcc = {"-ccbin", compiler}}}, changed);
}

// As "75", the oldest first.
std::vector<int> architectures_of(const FailureContext& failure, const std::string& nvcc) {
  std::optional<std::string> text =
      failure.inquiries.ask({nvcc, "--list-gpu-arch"}, failure.invocation.variables);
  if (!text) text = failure.inquiries.ask({nvcc, "--help"}, failure.invocation.variables);
  const std::string listing = text.value_or("");
  std::set<int> numbers;
  for (std::string_view rest = listing; !(rest = after(rest, "compute_")).empty();) {
    if (const auto number = parse_number(rest.substr(0, rest.find_first_not_of("0123456789"))))
      numbers.insert(static_cast<int>(*number));
  }
  return {numbers.begin(), numbers.end()};
}

struct ArchitectureChoice {
  int number = 0;
  bool needs_ptx = false;  // for the driver to compile for a later GPU

  std::string dotted() const { return compose("{}.{}", number / 10, number % 10); }
};

// The machine's GPU decides. Without one, the nearest to what the build asked for.
std::optional<ArchitectureChoice> choose_architecture(const FailureContext& failure,
                                                      const std::vector<int>& supported, int refused) {
  int wanted = refused;
  const std::vector<ComputeCapability> gpus = failure.inquiries.gpus();
  if (!gpus.empty()) wanted = gpus[0].major * 10 + gpus[0].minor;
  const auto above = std::upper_bound(supported.begin(), supported.end(), wanted);
  if (above == supported.begin()) {
    return gpus.empty() ? std::optional(ArchitectureChoice{supported.front(), true}) : std::nullopt;
  }
  return ArchitectureChoice{*std::prev(above), *std::prev(above) != wanted};
}

// A list in CMake's or PyTorch's spelling keeps the entries that nvcc takes.
std::string revised_list(const std::string& list, const std::vector<int>& supported,
                         const std::string& added) {
  Strings kept;
  const std::string spaced = replace_all(list, ";", " ");
  for (const std::string_view entry : split_words(spaced)) {
    const std::string digits = replace_all(entry.substr(0, entry.find_first_not_of("0123456789.")), ".", "");
    if (includes(supported, parse_number(digits).value_or(0))) kept.emplace_back(entry);
  }
  add_once(kept, added);
  return join(kept, ";");
}

bool offer_lists(FailureContext& failure, const std::string& goal, const std::vector<int>& supported,
                 ArchitectureChoice choice) {
  const std::string number = std::to_string(choice.number);
  Invocation changed = failure.invocation;
  for (std::string& word : changed.arguments) {
    if (word.starts_with("-DCMAKE_CUDA_ARCHITECTURES"))
      word =
          compose("{}={}", before(word, "="), revised_list(std::string(after(word, "=")), supported, number));
  }
  if (failure.offer({goal, "on the command line", changed})) return true;
  changed = failure.invocation;
  const bool is_python = is_python_build(failure);
  Strings names;
  for (const std::string name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
    const bool is_torch = name != "CUDAARCHS";
    if (!changed.variables.contains(name) && !(is_torch && is_python)) continue;
    const std::string added = is_torch ? choice.dotted() + (choice.needs_ptx ? "+PTX" : "") : number;
    changed.variables[name] = revised_list(changed.variable(name), supported, added);
    names.push_back(name);
  }
  return failure.offer({goal, "by " + join(names, " and "), changed});
}

}  // namespace

bool choose_toolkit(FailureContext& failure) {
  const std::optional<Version> built = Version::parse(failure.clue().field("built"));
  if (!built) return false;
  // PyTorch takes another minor version with a warning.
  for (const bool must_be_exact : {true, false}) {
    const bool is_taken = failure.survey.walk([&](const SurveyedDirectory& directory) {
      if (!holds_root(failure, cuda_root(), directory)) return false;
      const std::optional<Version> version = cuda_version_at(failure.machine, directory.path);
      if (!version || version->part(0) != built->part(0) ||
          (must_be_exact && !version->has_same_minor(*built)))
        return false;
      return failure.offer({"use the CUDA toolkit in " + failure.files.real_path(directory.path),
                            "by CUDA_HOME", with_root(failure, cuda_root(), directory.path)});
    });
    if (is_taken) return true;
  }
  return false;
}

bool choose_host_compiler(FailureContext& failure) {
  const std::string nvcc = nvcc_of(failure);
  // The same code stands for a compiler that is too old for the source, or that crashed.
  const bool is_about_nvcc =
      failure.clue().field("detail").empty() && failure.fault.finding.confidence == Confidence::proven;
  if (nvcc.empty() || !is_about_nvcc) return false;
  Variables plain = failure.invocation.variables;
  std::erase_if(plain, [](const auto& each) { return each.first.starts_with("NVCC_"); });
  const Strings compilers = installed_cxx_compilers(failure.command_machine);
  return std::any_of(compilers.begin(), compilers.end(), [&](const std::string& compiler) {
    return failure.inquiries.ask({nvcc, "-ccbin", compiler, "-x", "cu", "-E", "/dev/null", "-o", "/dev/null"},
                                 plain) &&
           offer_host_compiler(failure, compiler);
  });
}

bool set_architectures(FailureContext& failure) {
  const std::string nvcc = nvcc_of(failure);
  // The same code stands for a finished binary that lacks the GPU's kernels, which no setting mends.
  if (nvcc.empty() || failure.fault.is_lasting) return false;
  const std::vector<int> supported = architectures_of(failure, nvcc);
  const std::string named = replace_all(failure.clue().field("arch"), ".", "");
  const std::string refused(contains(named, "_") ? after(named, "_") : named);
  const long long number =
      parse_number(refused.substr(0, refused.find_first_not_of("0123456789"))).value_or(0);
  const auto choice =
      supported.empty() ? std::nullopt : choose_architecture(failure, supported, static_cast<int>(number));
  if (!choice) return false;
  const std::string chosen = std::to_string(choice->number);
  OptionRequest request{
      .goal = compose("compile for sm_{}{}", chosen, refused.empty() ? "" : " in place of sm_" + refused),
      .options = {.architecture = chosen}};
  if (offer_lists(failure, request.goal, supported, *choice)) return true;
  if (number == 0 || !std::all_of(refused.begin(), refused.end(), is_word_character)) return false;
  Strings& replaced = request.options.refused_architectures;
  replaced = {refused};
  // nvcc names only the first that it refuses, and old builds list many.
  for (const std::string& known : adjustment_facts().architectures) {
    if (!includes(supported, parse_number(known).value_or(0))) add_once(replaced, known);
  }
  if (choice->needs_ptx)
    request.options.nvcc = {compose("-gencode=arch=compute_{0},code=compute_{0}", chosen)};
  Invocation changed = failure.invocation;
  for (std::string& word : changed.arguments) {
    for (const std::string& old : replaced) {
      for (const std::string kind : {"compute_", "sm_"}) {
        if (failure.tools.direct() == "nvcc" && contains_word(word, kind + old))
          word = replace_all(word, kind + old, kind + chosen);
      }
    }
  }
  return offer_options(failure, request, changed);
}

}  // namespace stackmend::adjust
