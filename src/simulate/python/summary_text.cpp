// The rows:
//
//   summary            marks, the line of a syntax error
//   names, own_imports, stars, lazy_names, tombstones, all      each with its words
//   a step       its kind, line, target, marks, dlopen's flags or the exceptions, its names, and how many
//                lines each of those is below the one before
//   end          closes the steps of a try, a handler or an else
#include "simulate/python/summary_text.h"

#include <array>

#include "base/hash.h"
#include "base/text_rows.h"

namespace stackmend::python {
namespace {

constexpr std::array<std::pair<Step::Kind, std::string_view>, 12> k_step_words = {
    {{Step::Kind::import, "import"},
     {Step::Kind::maybe_import, "maybe"},
     {Step::Kind::read_attribute, "get"},
     {Step::Kind::set_attribute, "set"},
     {Step::Kind::load_library, "load"},
     {Step::Kind::load_own_library, "load_own"},
     {Step::Kind::set_dlopen_flags, "dlopen_flags"},
     {Step::Kind::add_dll_directory, "dll_folder"},
     {Step::Kind::raise, "raise"},
     {Step::Kind::try_block, "try"},
     {Step::Kind::handler, "except"},
     {Step::Kind::else_block, "else"}}};

constexpr std::array<std::pair<bool ModuleSummary::*, std::string_view>, 8> k_summary_marks = {
    {{&ModuleSummary::is_unreadable, "unreadable"},
     {&ModuleSummary::writes_sys_modules, "writes_sys_modules"},
     {&ModuleSummary::redirects_imports, "redirects_imports"},
     {&ModuleSummary::replaces_itself, "replaces_itself"},
     {&ModuleSummary::edits_sys_path, "edits_sys_path"},
     {&ModuleSummary::edits_sys_path_on_import, "edits_sys_path_on_import"},
     {&ModuleSummary::mentions_loading, "mentions_loading"},
     {&ModuleSummary::loads_unknown_libraries, "loads_unknown_libraries"}}};

constexpr std::array<std::pair<bool Namespace::*, std::string_view>, 3> k_namespace_marks = {
    {{&Namespace::has_all, "has_all"},
     {&Namespace::is_open, "open"},
     {&Namespace::lists_lazy_names, "lists_lazy_names"}}};

constexpr std::array<std::pair<Strings Namespace::*, std::string_view>, 4> k_namespace_lists = {
    {{&Namespace::own_imports, "own_imports"},
     {&Namespace::stars, "stars"},
     {&Namespace::lazy_names, "lazy_names"},
     {&Namespace::tombstones, "tombstones"}}};

bool holds_steps(Step::Kind kind) {
  return kind == Step::Kind::try_block || kind == Step::Kind::handler || kind == Step::Kind::else_block;
}

bool is_about_exceptions(Step::Kind kind) { return kind == Step::Kind::raise || kind == Step::Kind::handler; }

void write_steps(std::string& rows, const std::vector<Step>& steps) {
  std::string names;
  std::string distances;
  for (const Step& step : steps) {
    names.clear();
    distances.clear();
    uint32_t previous = step.line;
    for (const auto& [name, line] : step.names) {
      names.append(names.empty() ? "" : " ").append(name);
      distances.append(distances.empty() ? "" : " ")
          .append(std::to_string(line - std::exchange(previous, line)));
    }
    const auto word = std::ranges::find_if(k_step_words, [&](auto& each) { return each.first == step.kind; });
    add_row(rows, {word->second, step.line, step.target,
                   marks_for({{!step.is_certain, "unsure"}, {step.is_relative, "dots"}}),
                   is_about_exceptions(step.kind) ? step.exceptions : step.flags, names,
                   previous == step.line ? std::string_view() : distances});
    if (!holds_steps(step.kind)) continue;
    write_steps(rows, step.steps);
    add_row(rows, {"end"});
  }
}

Strings words_in(const TextRow& row, size_t field) {
  const std::string text = row.text(field);
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

Step step_in(const TextRow& row, Step::Kind kind) {
  Step step{.kind = kind,
            .is_certain = !row.marks(3, "unsure"),
            .is_relative = row.marks(3, "dots"),
            .exceptions = static_cast<uint8_t>(is_about_exceptions(kind) ? row.number(4) : 0),
            .line = static_cast<uint32_t>(row.number(1)),
            .flags = is_about_exceptions(kind) ? 0 : row.number(4),
            .target = row.text(2)};
  const Strings distances = words_in(row, 6);
  uint32_t line = step.line;
  for (std::string& name : words_in(row, 5)) {
    if (const size_t i = step.names.size(); i < distances.size())
      line += static_cast<uint32_t>(parse_number(distances[i]).value_or(0));
    step.names.emplace_back(std::move(name), line);
  }
  return step;
}

void read_names(const TextRow& row, Namespace& space) {
  if (row.key() == "all") space.all = words_in(row, 1);
  for (const auto& [list, word] : k_namespace_lists) {
    if (row.key() == word) space.*list = words_in(row, 1);
  }
  if (row.key() != "names") return;
  const std::string names = row.text(1);
  space.names = NameSet(split_words(names));
}

}  // namespace

std::string summary_text(const ModuleSummary& summary) {
  Strings marks;
  for (const auto& [mark, word] : k_summary_marks) {
    if (summary.*mark) marks.emplace_back(word);
  }
  for (const auto& [mark, word] : k_namespace_marks) {
    if (summary.space.*mark) marks.emplace_back(word);
  }
  std::string rows;
  rows.reserve(2048);
  add_row(rows, {"plan", join(marks, " "), summary.error_line});
  add_row(rows, {"names", join(summary.space.names.sorted(), " ")});
  for (const auto& [list, word] : k_namespace_lists) {
    if (!(summary.space.*list).empty()) add_row(rows, {word, join(summary.space.*list, " ")});
  }
  if (summary.space.all) add_row(rows, {"all", join(*summary.space.all, " ")});
  write_steps(rows, summary.steps);
  return rows;
}

ModuleSummary summary_from_text(std::string_view text) {
  // CPython itself nests no more than 20 blocks.
  constexpr size_t k_deepest_block = 32;
  const auto unknown = [] { return ModuleSummary{.space = {.is_open = true}}; };
  const std::vector<TextRow> rows = text_rows(text);
  if (rows.empty() || rows.front().key() != "plan") return unknown();
  ModuleSummary summary{.error_line = static_cast<uint32_t>(rows.front().number(2))};
  for (const auto& [mark, word] : k_summary_marks) summary.*mark = rows.front().marks(1, word);
  for (const auto& [mark, word] : k_namespace_marks) summary.space.*mark = rows.front().marks(1, word);
  std::vector<std::vector<Step>*> blocks = {&summary.steps};
  for (const TextRow& row : rows) {
    const auto word =
        std::ranges::find_if(k_step_words, [&](auto& each) { return each.second == row.key(); });
    if (word == k_step_words.end()) {
      if (row.key() == "end" && blocks.size() > 1) blocks.pop_back();
      read_names(row, summary.space);
      continue;
    }
    Step& step = blocks.back()->emplace_back(step_in(row, word->first));
    if (holds_steps(step.kind)) blocks.push_back(&step.steps);
    if (blocks.size() > k_deepest_block) return unknown();
  }
  return summary;
}

std::string quoted_name_digest(std::string_view name) {
  constexpr size_t k_digits = 5;
  return "#" + sha256_of(name).substr(0, k_digits);
}

std::string quoted_names_in(std::string_view source, bool as_digests) {
  constexpr size_t k_longest_name = 31;
  std::string names;
  for (size_t at = 0; (at = source.find_first_of("'\"", at)) != std::string_view::npos; ++at) {
    size_t end = at + 1;
    while (end < source.size() && is_word_character(source[end])) ++end;
    if (end == source.size() || source[end] != source[at] || end - at - 1 > k_longest_name) continue;
    const std::string_view quoted = source.substr(at, end - at + 1);
    names.append(as_digests ? quoted_name_digest(quoted.substr(1, quoted.size() - 2))
                            : std::string(quoted)) += ' ';
  }
  return names;
}

}  // namespace stackmend::python
