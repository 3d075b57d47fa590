#include "adjust/tools.h"

#include "base/path.h"
#include "knowledge/patterns.h"
#include "locate/programs.h"

namespace stackmend::adjust {
namespace {

std::string tool_kind(std::string_view program) {
  const std::string path = join_path("", program);
  const std::string_view name = before(file_name(path), ".exe");
  for (const BuildTool& tool : adjustment_facts().tools) {
    if (matches_any(tool.names, name)) return tool.kind;
  }
  return is_compiler(name) ? "compiler" : "";
}

}  // namespace

Tools::Tools(const Strings& arguments) {
  while (m_index + 1 < arguments.size() &&
         includes(adjustment_facts().launchers, file_name(arguments[m_index])))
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
