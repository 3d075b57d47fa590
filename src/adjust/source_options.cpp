// Options under which the compiler takes a source as it is: a diagnostic, the standard, the string ABI.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"

namespace stackmend::adjust {
namespace {

enum class Language { unknown, c, cxx, cuda };

// Of the last source file that the message, or what leads up to it, names.
Language language_of(const Clue& clue) {
  for (std::string text : {clue.line, clue.lead}) {
    std::replace_if(
        text.begin(), text.end(),
        [](char c) {
          return contains(":(\"',", {&c, 1});
        },
        ' ');
    const std::vector<std::string_view> words = split_words(text);
    for (auto word = words.rbegin(); word != words.rend(); ++word) {
      const std::string_view ending = word->substr(std::min(word->rfind('.'), word->size()));
      if (ending == ".c") return Language::c;
      if (ending == ".cu") return Language::cuda;
      if (is_one_of(ending, {".cc", ".cpp", ".cxx", ".C", ".hpp"})) return Language::cxx;
    }
  }
  return Language::unknown;
}

bool is_plain_option(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) {
    return is_word_character(c) || contains("+-=", {&c, 1});
  });
}

// rustc and OCaml each have a variable that outranks the build's own choice.
bool relax_other_language(FailureContext& failure) {
  const std::string lint = failure.clue().field("lint");
  const std::string number = failure.clue().field("number");
  Invocation changed = failure.invocation;
  if (!lint.empty()) {
    // RUSTFLAGS would replace the flags of .cargo/config.toml.
    const std::string name = changed.variables.contains("RUSTFLAGS") ? "RUSTFLAGS" : "CARGO_BUILD_RUSTFLAGS";
    changed.append_words(name, {"--force-warn", lint});
    return failure.offer({compose("leave the lint {} a warning", lint), "in " + name, changed});
  }
  if (!parse_number(number) || !contains(failure.clue().line, "Error (warning")) return false;
  changed.variables.try_emplace("OCAMLPARAM", "_");
  changed.variables["OCAMLPARAM"] += ",warn-error=-" + number;
  return failure.offer({compose("leave OCaml's warning {} a warning", number), "in OCAMLPARAM", changed});
}

// The C++ standards to try, as "17".
Strings standards_for(const FailureContext& failure) {
  for (const StandardsToTry& row : adjustment_facts().standards) {
    if (failure.says(row.says)) return row.standards;
  }
  std::string newest;
  for (const Clue& clue : failure.clues) {
    const std::string named = clue.field("standard");
    const std::string year = named.substr(named.size() - std::min<size_t>(named.size(), 2));
    // The standard in the failing command is no candidate.
    if (parse_number(year) && !contains(clue.lead + join(failure.tools.words(), " "), "++" + year + " -"))
      newest = std::max(newest, year);
  }
  Strings standards = adjustment_facts().usual_standards;
  if (!newest.empty()) {
    std::erase_if(standards, [&](const std::string& each) { return each <= newest; });
    standards.insert(standards.begin(), newest);
  }
  return standards;
}

}  // namespace

bool relax_diagnostics(FailureContext& failure) {
  OptionRequest request;
  Strings names;
  for (const Clue& clue : failure.clues) {
    const std::string flag = clue.field("flag");
    if (clue.code != Code::warning_as_error || !is_plain_option(flag)) continue;
    const std::string option = "-Wno-error=" + flag;
    const Language language = language_of(clue);
    if (language == Language::c || language == Language::unknown) add_once(request.options.c, option);
    if (language != Language::c) add_once(request.options.cxx, option);
    add_once(names, "-W" + flag);
    if (includes(adjustment_facts().risky_diagnostics, flag))
      request.caution = compose("what -W{} warns of can crash the program, so test the result", flag);
  }
  if (names.empty()) return relax_other_language(failure);
  std::sort(names.begin(), names.end());
  request.goal =
      compose("leave {} {}", list_some(names, names.size()), names.size() == 1 ? "a warning" : "warnings");
  return offer_options(failure, request, failure.invocation);
}

bool set_standard(FailureContext& failure) {
  const Language language = language_of(failure.clue());
  if (failure.clue().subject == "Rust" || language == Language::c) return false;
  // The compilers' own default has the GNU extensions.
  const bool is_strict = contains(failure.clue().lead + join(failure.tools.words(), " "), "-std=c++");
  for (const std::string& standard : standards_for(failure)) {
    OptionRequest request{.goal = "compile as C++" + standard, .must_come_last = true};
    if (language == Language::cuda || failure.tools.direct() == "nvcc") {
      request.options.nvcc = {"-std=c++" + standard};
    } else {
      request.options.cxx = {compose("-std={}++{}", is_strict ? "c" : "gnu", standard)};
    }
    if (offer_options(failure, request, failure.invocation)) return true;
  }
  return false;
}

bool switch_string_abi(FailureContext& failure) {
  const std::string symbol = failure.clue().field("symbol");
  if (symbol.empty() || failure.clue().code != Code::cxx_abi_mismatch) return false;
  const std::string setting =
      contains(symbol, "cxx11") ? "_GLIBCXX_USE_CXX11_ABI=0" : "_GLIBCXX_USE_CXX11_ABI=1";
  return offer_options(failure,
                       {.goal = "compile with the library's string ABI, " + setting,
                        .options = {.cxx = {"-U_GLIBCXX_USE_CXX11_ABI", "-D" + setting}},
                        .must_come_last = true,
                        .needs_rebuild = true},
                       failure.invocation);
}

bool apply_known_setting(FailureContext& failure) {
  for (const KnownSetting& row : adjustment_facts().settings) {
    if (!failure.says(row.says)) continue;
    if (!row.variable.empty()) {
      Invocation changed = failure.invocation;
      changed.variables[row.variable] = row.value;
      if (failure.offer({row.goal, "by " + row.variable, changed})) return true;
      continue;
    }
    const OptionRequest request{.goal = row.goal,
                                .options = {row.c, row.cxx, row.fortran},
                                .must_come_last = true,
                                .needs_rebuild = row.rebuild};
    if (offer_options(failure, request, failure.invocation)) return true;
  }
  return false;
}

}  // namespace stackmend::adjust
