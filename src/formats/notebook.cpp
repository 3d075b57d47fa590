#include "formats/notebook.h"

#include "formats/json_values.h"
#include "formats/python/dialect.h"
#include "formats/python/syntax.h"
#include "formats/requirement.h"

namespace stackmend {
namespace {

class CellReader {
 public:
  explicit CellReader(Notebook& notebook) : m_notebook(notebook) {}

  void add(size_t number, std::string_view text) {
    const std::vector<std::string_view> lines = split_lines(text);
    const std::string_view magic = trim(text).starts_with("%%") ? split_words(text)[0].substr(2) : "";
    const bool is_python = is_one_of(magic, {"", "time", "capture", "prun"});
    std::string code;
    bool is_continued = false;
    m_notebook.cells.push_back({number, m_line});
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = trim(lines[i]);
      if (is_continued || !is_python) {
        note_shell_line(is_continued ? m_command + " " + std::string(line) : std::string(line), m_line + i);
        is_continued = is_continued && line.ends_with('\\');
      } else if (const std::optional<std::string> plain = without_magic(lines[i], code, m_line + i)) {
        code += *plain;
        is_continued = line.ends_with('\\');
      } else {
        code += lines[i];
      }
      code += '\n';
    }
    // IPython also takes `cd dir` and `pip install x` without their `%`.
    if (python::dialect_of(code).error_line != 0) {
      m_notebook.unread_cells.push_back(number);
      for (size_t i = 0; i < lines.size(); ++i) note_shell_line(std::string(lines[i]), m_line + i);
      code = std::string(lines.size(), '\n');
    }
    m_notebook.source += code;
    m_line += lines.size();
  }

 private:
  // Nothing for a line of Python. Inside brackets or a string, `%` and `!` mean what they do there.
  std::optional<std::string> without_magic(std::string_view whole, std::string_view code_before,
                                           size_t number) {
    const std::string_view line = trim(whole);
    const std::string_view value = trim(after(line, "="));
    const std::string_view target = trim(before(line, "="));
    const bool is_assigned =
        (value.starts_with('!') || value.starts_with('%')) && std::ranges::all_of(target, is_word_character);
    const bool is_help = line.ends_with('?') && !contains(line, " ") && !contains(line, "#");
    if (!line.starts_with('%') && !line.starts_with('!') && !is_assigned && !is_help) return std::nullopt;
    constexpr size_t k_longest_look = 1 << 16;
    if (code_before.size() < k_longest_look && python::is_unfinished(code_before)) return std::nullopt;
    const std::string margin(whole.substr(0, whole.find_first_not_of(" \t")));
    if (line.starts_with("%time ")) return margin + std::string(trim(after(line, " ")));
    note_shell_line(std::string(is_assigned ? value : line), number);
    return margin + (is_assigned ? std::string(target) + " = ..." : "pass");
  }

  void note_shell_line(const std::string& line, size_t number) {
    const std::string bare(
        trim(line).substr(std::min(trim(line).find_first_not_of("%!"), trim(line).size())));
    const std::vector<std::string_view> words = split_words(before(bare, " #"));
    const auto install = std::ranges::find(words, "install");
    m_command = install != words.end() ? "pip install" : "";
    const auto moves = [](std::string_view word) {
      return is_one_of(
          word, {"cd", "run", "clone", "wget", "curl", "unzip", "tar", "cp", "mv", "writefile", "file"});
    };
    m_notebook.changes_search_path |= std::ranges::any_of(words, moves);
    if (install == words.end() || contains(bare, "apt")) return;
    for (auto word = install + 1; word != words.end() && !is_one_of(*word, {"&&", ";", "|", ">", "&>"});
         ++word) {
      if (is_one_of(*word, {"-i", "-f", "-c", "--index-url", "--extra-index-url", "--find-links"}) &&
          word + 1 != words.end()) {
        ++word;
        continue;
      }
      m_notebook.installs_unknown |= is_one_of(*word, {"-r", "-e", "--requirement", "--editable"});
      if (word->starts_with('-') || *word == "\\" || word->ends_with(".txt")) continue;
      const std::string text = replace_all(replace_all(*word, "\"", ""), "'", "");
      const std::optional<Requirement> wanted = parse_requirement(text);
      if (wanted && wanted->url.empty()) {
        m_notebook.installs.emplace_back(text, number);
      } else {
        m_notebook.installs_unknown = true;
      }
    }
  }

  Notebook& m_notebook;
  size_t m_line = 1;
  std::string m_command;  // of a shell line that goes on
};

std::string joined_source(const Json& source) {
  if (!source.is_array()) return text_of(source);
  std::string text;
  for (const Json& line : source) text += text_of(line);
  return text;
}

}  // namespace

std::optional<Notebook> parse_notebook(std::string_view json) {
  constexpr int k_deepest_kept = 8;
  const auto is_kept = [](int depth, Json::parse_event_t event, const Json& value) {
    if (event != Json::parse_event_t::key) return depth < k_deepest_kept;
    return value != "outputs" && value != "attachments" && value != "widgets";
  };
  const Json document = Json::parse(json, is_kept, /*allow_exceptions=*/false);
  const Json& sheets = member(document, "worksheets");
  const Json& cells = member(sheets.is_array() && !sheets.empty() ? sheets[0] : document, "cells");
  if (!cells.is_array()) return std::nullopt;
  const Json& metadata = member(document, "metadata");
  Notebook notebook{.kernel = text_of(member(member(metadata, "kernelspec"), "name")),
                    .language = lower(text_of(member(member(metadata, "language_info"), "name"))),
                    .python = text_of(member(member(metadata, "language_info"), "version"))};
  CellReader reader(notebook);
  size_t number = 0;
  for (const Json& cell : cells) {
    ++number;
    if (text_of(member(cell, "cell_type")) == "code")
      reader.add(number, joined_source(member(cell, "source")) + joined_source(member(cell, "input")));
  }
  return notebook;
}

}  // namespace stackmend
