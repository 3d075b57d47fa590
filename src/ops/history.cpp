#include "ops/history.h"

#include "base/error.h"
#include "base/format.h"
#include "history/name_search.h"
#include "history/signatures.h"

namespace stackmend {
namespace {

constexpr size_t k_longest_history_name = 1000;
constexpr size_t k_most_history_matches = 12;

struct AskedName {
  std::string name;
  std::string parameter;
};

// As people copy it from a traceback or a program: in quotes, with a call's brackets, or with a keyword in
// them.
AskedName parse_asked_name(std::string_view text) {
  if (text.size() > k_longest_history_name)
    throw InputError(compose("a name may have at most {} characters", k_longest_history_name));
  std::string_view name = trim(text);
  while (name.size() > 1 && contains("'\"`", name.substr(0, 1)) && name.back() == name.front())
    name = name.substr(1, name.size() - 2);
  const std::string_view parameter = trim(before(before(after(name, "("), ")"), "="));
  name = trim(before(name, "("));
  const auto is_word = [](std::string_view word) {
    return !word.empty() &&
           std::all_of(word.begin(), word.end(), [](char c) { return is_word_character(c) || c == '-'; });
  };
  const std::vector<std::string_view> parts = split(name, '.');
  if (!std::all_of(parts.begin(), parts.end(), is_word) || (!parameter.empty() && !is_word(parameter))) {
    throw InputError(compose(
        "`{}` is not a name like numpy.float_, or one with a parameter like httpx.Client(proxies=)", text));
  }
  return {std::string(name), std::string(parameter)};
}

std::vector<NameSpan::Change> changes_during(const PackageName& named, const Lifetime::Run& run) {
  std::vector<NameSpan::Change> changes;
  std::vector<std::pair<const PastRelease*, Signature>> signatures;
  for (const PastRelease* release = run.first; release <= run.last; ++release) {
    std::optional<Signature> signature = named.package->look_up(*release, named.name).signature;
    if (!signature) continue;
    // A decorator that comes and goes is a time of grace, in which the old calls still work.
    const auto is_plain = [](const auto& each) { return !each.second.is_wrapped; };
    const auto last_plain = std::find_if(signatures.rbegin(), signatures.rend(), is_plain);
    if (!signature->is_wrapped && last_plain != signatures.rend())
      signatures.erase(last_plain.base(), signatures.end());
    signatures.emplace_back(release, std::move(*signature));
  }
  for (size_t at = 1; at < signatures.size(); ++at) {
    for (std::string& what : breaking_changes(signatures[at - 1].second, signatures[at].second)) {
      changes.push_back({signatures[at].first->version.text(), std::move(what)});
    }
  }
  return changes;
}

void add_spans(const PackageName& named, const std::string& parameter, std::vector<NameSpan>& spans) {
  const PackageHistory& package = *named.package;
  const auto takes_it = [&](const PastRelease& release) {
    return presence_of_parameter(package.look_up(release, named.name), parameter);
  };
  const Lifetime lifetime =
      parameter.empty() ? package.lifetime_of(named.name) : lifetime_by(package, takes_it);
  for (const Lifetime::Run& run : lifetime.runs) {
    NameSpan span{.name = parameter.empty() ? named.name : compose("{}({}=)", named.name, parameter),
                  .package = package.name(),
                  .title = package.title(),
                  .first = run.first->version.text(),
                  .last = run.last->version.text(),
                  .is_addition_exact = run.is_addition_exact,
                  .is_removal_exact = run.is_removal_exact};
    if (run.is_addition) {
      span.added_in = span.first;
      span.added_on = run.first->date;
    }
    if (run.removed_in != nullptr) {
      span.removed_in = run.removed_in->version.text();
      span.removed_on = run.removed_in->date;
    }
    if (&run == &lifetime.runs.back()) span.moved_to = lifetime.moved_to;
    if (parameter.empty()) span.changes = changes_during(named, run);
    spans.push_back(std::move(span));
  }
}

std::vector<PackageName> meanings_of(const History& history, const std::string& name) {
  std::vector<PackageName> meanings;
  const std::string spelt = spelt_out(history, name);
  for (const PackageHistory* package : history.providers_of(spelt)) meanings.push_back({package, spelt});
  if (!meanings.empty()) return meanings;
  if (const PackageHistory* package = history.package(name)) {
    for (const std::string& module : package->import_names()) meanings.push_back({package, module});
    return meanings;
  }
  return find_by_last_parts(history, name);
}

std::string why_not_shown(const History& history, const AskedName& asked) {
  const std::string name = spelt_out(history, asked.name);
  const std::vector<const PackageHistory*> providers = history.providers_of(name);
  const Strings near = near_history_names(history, name);
  const std::string hint = near.empty() ? "" : compose("; did you mean {}?", join(near, " or "));
  if (providers.empty())
    return compose("none of the {} packages in the history has it{}", history.package_names().size(), hint);
  return compose("no release of {} in the history shows it{}", providers.front()->title(), hint);
}

void answer_name(const History& history, const AskedName& asked, NameHistory& result) {
  const size_t known = result.spans.size();
  std::vector<PackageName> meanings = meanings_of(history, asked.name);
  if (meanings.size() > k_most_history_matches) {
    result.report.unknown.push_back(
        {compose("{} more names that end in {}", meanings.size() - k_most_history_matches, asked.name),
         "give more of the dotted name to see them"});
    meanings.resize(k_most_history_matches);
  }
  for (const PackageName& meaning : meanings) {
    add_spans(meaning, asked.parameter, result.spans);
    const size_t dot = meaning.name.rfind('.');
    // A parameter may be written as one more part.
    if (result.spans.size() == known && asked.parameter.empty() && dot != std::string::npos) {
      add_spans({meaning.package, meaning.name.substr(0, dot)}, meaning.name.substr(dot + 1), result.spans);
    }
  }
  if (result.spans.size() > known) return;
  const std::string what =
      asked.parameter.empty() ? asked.name : compose("{}({}=)", asked.name, asked.parameter);
  result.report.unknown.push_back({what, why_not_shown(history, asked), true});
}

}  // namespace

NameHistory ops::history(const HistoryRequest& request) {
  if (request.names.empty()) throw InputError("give a dotted name, such as numpy.float_");
  const History& built_in = built_in_history();
  NameHistory result{.report = {.command = "history"}, .date = built_in.date()};
  for (const std::string& name : request.names) answer_name(built_in, parse_asked_name(name), result);
  return result;
}

}  // namespace stackmend
