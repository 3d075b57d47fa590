// Intel's and LLVM's OpenMP runtimes abort when a second copy starts in one process. Two copies being
// loaded is not enough: where one is in the global scope every user binds to it, and the other never starts.
#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "diagnose/python/context.h"
#include "diagnose/system_advice.h"
#include "knowledge/native_facts.h"

namespace stackmend::python {
namespace {

struct Use {
  const LoadedObject* runtime = nullptr;
  const LoadedObject* user = nullptr;
};

// The first user of each runtime.
std::vector<Use> runtimes_in(const NativeProcess& process) {
  const OpenMpFacts& facts = native_facts().openmp;
  const std::string& signature = facts.runtime_symbol;
  const std::vector<const LoadedObject*>& objects = process.objects();
  std::vector<Use> uses;
  if (std::none_of(objects.begin(), objects.end(),
                   [&](auto* each) { return each->library().exports(signature); }))
    return uses;
  for (const LoadedObject* user : objects) {
    for (const std::string& symbol : facts.entry_symbols) {
      const LoadedObject* runtime = process.provider_of(*user, symbol);
      if (runtime == nullptr || !runtime->library().exports(signature)) continue;
      if (std::none_of(uses.begin(), uses.end(), [&](const Use& use) { return use.runtime == runtime; }))
        uses.push_back({runtime, user});
    }
  }
  return uses;
}

Cause describe(const Context& context, const Use& first, const Use& second) {
  const LoadContext loading = context.loading();
  const std::string& one = first.runtime->file().path;
  const std::string& other = second.runtime->file().path;
  Cause cause = {
      .finding = {.code = Code::duplicate_runtime,
                  .confidence = Confidence::likely,
                  .subject = std::string(file_name(other)),
                  .summary = compose("two OpenMP runtimes, {} and {}, ", loading.describe(one),
                                     loading.describe(other)),
                  .effect = "the process aborts with `OMP: Error #15` when the second one starts",
                  .evidence = {{.text = "used by " + loading.describe(first.user->file().path), .path = one},
                               {.text = "used by " + loading.describe(second.user->file().path),
                                .path = other}},
                  .remedies = {{"have both use one runtime by loading it first; KMP_DUPLICATE_LIB_OK only "
                                "hides the clash, and can give wrong results",
                                false, advice_for(context.os()).preload(context.world.machine, one)},
                               {"install both packages from one source, such as conda-forge"}}},
      .key = "openmp",
      .rank = Rank::partial};
  // Only ELF's global scope lets one runtime stand in for a file of another name.
  if (context.os() != Os::linux && file_name(one) != file_name(other))
    cause.finding.remedies.erase(cause.finding.remedies.begin());
  return cause;
}

// The package that turns the abort off as it is imported, as scikit-learn does; empty if none.
std::string who_allows_duplicates(const Context& context, const Use& first, const Use& second) {
  for (const Use* use : {&first, &second}) {
    const Package* owner = context.packages().owner_of(use->user->file().path);
    for (const std::string& name : owner != nullptr ? owner->top_level : Strings()) {
      const std::string& path = context.world.finder.find(name).path;
      const auto allows = [&] {
        const std::string source = context.files().read(path).value_or("");
        return std::ranges::any_of(split_lines(source), [](std::string_view line) {
          return line.starts_with("os.environ") && contains(line, "KMP_DUPLICATE_LIB_OK");
        });
      };
      if (ask_if(context.files(), path, {"allows two OpenMP runtimes"}, allows)) return owner->label();
    }
  }
  return "";
}

void soften_if_allowed(Finding& finding, const std::string& allower) {
  if (allower.empty()) return;
  finding.severity = finding.severity == Severity::error ? Severity::warning : Severity::note;
  finding.confidence = Confidence::possible;
  finding.effect =
      compose("{} sets KMP_DUPLICATE_LIB_OK, so the process goes on; it can still hang or crash", allower);
}

// A runtime that no import shows, because a library opens it later.
std::optional<Cause> clash_on_first_use(const Context& context, const NativeProcess& process,
                                        const Use& use) {
  const OpenMpFacts& facts = native_facts().openmp;
  for (const LoadedObject* opener : process.objects()) {
    if (opener->directory == use.runtime->directory ||
        !matches_glob(facts.opened_by, file_name(opener->file().path)))
      continue;
    const LoadedObject runtime{{&context.world.libraries.open(join_path(opener->directory, facts.opened))}};
    if (!runtime.file().is_sound()) continue;
    Cause cause = describe(context, use, {&runtime, opener});
    cause.finding.summary += "meet in one process once MKL computes";
    cause.finding.severity = Severity::warning;
    cause.finding.remedies = {
        {"install both packages from one source, so that they share a runtime; "
         "KMP_DUPLICATE_LIB_OK only hides the clash"}};
    return cause;
  }
  return std::nullopt;
}

}  // namespace

Causes check_openmp(const Context& context) {
  Causes causes;
  std::optional<Use> elsewhere;
  for (const SimulatedProcess& simulated : context.simulation.processes()) {
    const std::vector<Use> uses = runtimes_in(simulated.process->native());
    if (uses.size() > 1) {
      causes.push_back(describe(context, uses[0], uses[1]));
      causes.back().finding.summary += "run in one process";
      soften_if_allowed(causes.back().finding, who_allows_duplicates(context, uses[0], uses[1]));
    } else if (!uses.empty() && elsewhere && &elsewhere->runtime->library() != &uses[0].runtime->library() &&
               elsewhere->runtime->library().own_name() != uses[0].runtime->library().own_name()) {
      causes.push_back(describe(context, *elsewhere, uses[0]));
      Finding& finding = causes.back().finding;
      finding.summary += "can clash if a program imports both of their packages";
      finding.severity = Severity::warning;
      finding.confidence = Confidence::possible;
      soften_if_allowed(finding, who_allows_duplicates(context, *elsewhere, uses[0]));
    }
    if (uses.size() == 1 && context.os() == Os::windows) {
      if (std::optional<Cause> cause = clash_on_first_use(context, simulated.process->native(), uses[0]))
        causes.push_back(std::move(*cause));
    }
    if (!uses.empty() && !elsewhere) elsewhere = uses[0];
  }
  return causes;
}

}  // namespace stackmend::python
