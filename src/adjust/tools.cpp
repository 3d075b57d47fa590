#include "adjust/tools.h"

#include "base/path.h"
#include "knowledge/patterns.h"

namespace stackmend::adjust {
namespace {

std::string tool_kind(std::string_view program) {
  const std::string path = join_path("", program);
  const std::string_view name = before(file_name(path), ".exe");
  for (const Table& tool : knowledge().rows("tool")) {
    if (matches_any(tool.list("names"), name)) return tool.text("kind");
  }
  return is_compiler(name) ? "compiler" : "";
}

}  // namespace

const Table& knowledge() { return embedded_table("adjustments.toml"); }

bool is_compiler(std::string_view name) {
  const size_t dash = name.rfind('-');
  if (dash != std::string_view::npos && dash + 1 < name.size() && is_digit(name[dash + 1]))
    name = name.substr(0, dash);
  // A prefix is a target such as x86_64-linux-gnu; `git-clang` or `ld-cc` would be something else.
  const bool has_target = std::count(name.begin(), name.end(), '-') >= 2 && !name.starts_with('-');
  return includes(knowledge().list("compilers"), has_target ? name.substr(name.rfind('-') + 1) : name);
}

Variables compilers_on_path(const FileView& files, const std::string& search_path) {
  Variables compilers;
  for (const std::string& folder : folders_of(search_path)) {
    for (const FolderEntry& entry : files.list(folder).value_or(Listing())) {
      if (entry.kind == FileKind::file && is_compiler(entry.name))
        compilers.try_emplace(entry.name, join_path(folder, entry.name));
    }
  }
  return compilers;
}

Tools::Tools(const Strings& arguments) {
  while (m_index + 1 < arguments.size() &&
         includes(knowledge().list("launchers"), file_name(arguments[m_index])))
    ++m_index;
  m_direct = tool_kind(arguments[m_index]);
  if (m_direct == "python" && m_index + 2 < arguments.size() && arguments[m_index + 1] == "-m") {
    const std::string module =
        arguments[m_index + 2] == "build" ? "build" : tool_kind(arguments[m_index + 2]);
    if (!module.empty()) m_direct = module;
  }
  m_kinds = {m_direct};
  for (std::string argument : arguments) {
    if (m_direct != "shell") {
      m_words.push_back(std::move(argument));
      continue;
    }
    std::replace_if(
        argument.begin(), argument.end(),
        [](char c) {
          return contains(";&|()'\"", {&c, 1});
        },
        ' ');
    for (const std::string_view word : split_words(argument)) {
      m_words.emplace_back(word);
      add_once(m_kinds, tool_kind(word));
    }
  }
  if (m_direct == "shell") m_direct.clear();
}

}  // namespace stackmend::adjust
