#include "repair/activation.h"

#include "base/format.h"
#include "base/identifier.h"
#include "base/path.h"
#include "base/shell_quote.h"
#include "host/disk_view.h"
#include "host/file_change.h"
#include "host/this_system.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

constexpr std::string_view k_snippet_start = "# Added by `stackmend fix`; `stackmend undo` takes it out.\n";
constexpr std::string_view k_deactivate_function = "deactivate () {\n";

Strings entries_in(std::string_view list) {
  const std::vector<std::string_view> pieces = split(list, ':');
  return list.empty() ? Strings() : Strings(pieces.begin(), pieces.end());
}

std::string lines_to_take_out(const std::string& name, const std::string& entry) {
  return compose(
      "_stackmend_entry={1}\n"
      "_stackmend_list=\":${{{0}-}}:\"\n"
      "while [ \"${{_stackmend_list#*\"$_stackmend_entry\"}}\" != \"$_stackmend_list\" ]; do\n"
      "    "
      "_stackmend_list=${{_stackmend_list%%\"$_stackmend_entry\"*}}:${{_stackmend_list#*\"$_stackmend_"
      "entry\"}}\n"
      "done\n"
      "_stackmend_list=${{_stackmend_list#:}}\n"
      "if [ -n \"${{_stackmend_list%:}}\" ]; then export {0}=\"${{_stackmend_list%:}}\"; else unset {0}; fi\n"
      "unset _stackmend_entry _stackmend_list\n",
      name, in_single_quotes(":" + entry + ":"));
}

std::string lines_to_change_list(const std::string& name, const Strings& old, const Strings& wanted) {
  Strings gone;
  Strings kept;
  for (const std::string& entry : old) add_once(includes(wanted, entry) ? kept : gone, entry);
  Strings front;
  Strings back;
  bool is_behind_kept = false;
  for (const std::string& entry : wanted) {
    const bool has_moved_up = &entry == &wanted.front() && !kept.empty() && entry != kept.front();
    if (has_moved_up || !includes(kept, entry)) add_once(is_behind_kept ? back : front, entry);
    is_behind_kept |= !kept.empty() && entry == kept.back() && !has_moved_up;
  }
  std::string lines;
  for (const Strings* entries : {&gone, &front, &back}) {
    for (const std::string& entry : *entries) lines += lines_to_take_out(name, entry);
  }
  if (!front.empty())
    lines += compose("export {0}={1}\"${{{0}:+:${0}}}\"\n", name, in_single_quotes(join(front, ":")));
  if (!back.empty())
    lines += compose("export {0}=\"${{{0}:+${0}:}}\"{1}\n", name, in_single_quotes(join(back, ":")));
  return lines;
}

}  // namespace

Activation::Activation(std::string environment, std::vector<SetVariable> changes, ProcessVariables now)
    : m_environment(std::move(environment)),
      m_changes(std::move(changes)),
      m_now(std::move(now)),
      m_is_conda(DiskView().is_directory(m_environment + "/conda-meta")) {
  for (const SetVariable& change : m_changes) {
    if (!is_identifier(change.name))
      throw RepairError(compose("`{}` is not a name of a variable", change.name));
  }
  // The snippet is for a Unix shell.
  if (host_os() == Os::windows ||
      (!m_is_conda && !contains(text_of(files().front()), k_deactivate_function))) {
    throw RepairError(compose("{} has no activation script that could set {}; set it in your shell",
                              m_environment, m_changes.front().name));
  }
}

Strings Activation::files() const {
  if (!m_is_conda) return {"bin/activate"};
  // They run in the order of their names, and these should have the last word.
  return {"etc/conda/activate.d/zz-stackmend.sh", "etc/conda/deactivate.d/zz-stackmend.sh"};
}

std::string Activation::text_of(const std::string& file) const {
  return DiskView().read(join_path(m_environment, file)).value_or("");
}

std::string Activation::lines_on_entering() const {
  std::string lines(k_snippet_start);
  ProcessVariables variables = m_now;
  for (const auto& [name, value] : m_changes) {
    lines += compose("export _STACKMEND_OLD_{0}=\"${{_STACKMEND_OLD_{0}-was${{{0}+:}}${{{0}-}}}}\"\n", name);
    if (name.ends_with("PATH") || name == "LD_PRELOAD") {
      lines += lines_to_change_list(name, entries_in(variables[name]), entries_in(value.value_or("")));
    } else {
      lines +=
          value ? compose("export {}={}\n", name, in_single_quotes(*value)) : compose("unset {}\n", name);
    }
    variables[name] = value.value_or("");
  }
  return lines;
}

std::string Activation::lines_on_leaving() const {
  std::string lines(k_snippet_start);
  for (const SetVariable& change : m_changes) {
    lines += compose(
        "case \"${{_STACKMEND_OLD_{0}-}}\" in\n"
        "    was:*) export {0}=\"${{_STACKMEND_OLD_{0}#was:}}\" ;;\n"
        "    was) unset {0} ;;\n"
        "esac\n"
        "unset _STACKMEND_OLD_{0}\n",
        change.name);
  }
  return lines;
}

bool Activation::is_in_place() const { return contains(text_of(files().front()), lines_on_entering()); }

void Activation::write() const {
  const auto replace = [&](const std::string& file, const std::string& text) {
    const std::string path = join_path(m_environment, file);
    const FileFacts old = facts_of(path);
    make_directories(std::string(parent_path(path)));
    write_whole_file(path, text);
    if (old.kind == FileFacts::Kind::file) set_access(path, old);
  };
  const Strings scripts = files();
  std::string entering = text_of(scripts.front());
  if (m_is_conda) {
    replace(scripts.back(), lines_on_leaving() + text_of(scripts.back()));
  } else {
    const std::string leaving = lines_on_leaving();
    std::string indented;
    for (const std::string_view line : split_lines(leaving)) indented += compose("    {}\n", line);
    entering.insert(entering.find(k_deactivate_function) + k_deactivate_function.size(), indented);
  }
  replace(scripts.front(), entering + (entering.empty() ? "" : "\n") + lines_on_entering());
}

ProcessVariables Activation::variables_afterwards() const {
  std::string script = ". \"$1\" >&2\nprintf '%s\\0'";
  for (const SetVariable& change : m_changes) script += compose(" \"${{{0}+:}}${{{0}-}}\"", change.name);
  const ChildResult result =
      run_installer("the activation script",
                    {.arguments = {"/bin/sh", "-c", script, "sh", join_path(m_environment, files().front())},
                     .variables = m_now,
                     .time_limit = std::chrono::minutes(1)});
  const std::vector<std::string_view> values = split(result.output, '\0');
  if (values.size() <= m_changes.size())
    throw RepairError("the activation script ends the shell that runs it");
  ProcessVariables variables = m_now;
  for (size_t i = 0; i < m_changes.size(); ++i) {
    variables.erase(m_changes[i].name);
    if (!values[i].empty()) variables[m_changes[i].name] = values[i].substr(1);
  }
  return variables;
}

Strings Activation::command(const std::string& conda_program) const {
  if (m_is_conda) return {conda_program, "activate", m_environment};
  return {".", join_path(m_environment, files().front())};
}

}  // namespace stackmend
