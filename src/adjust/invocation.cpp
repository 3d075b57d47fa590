#include "adjust/invocation.h"

#include "base/path.h"

namespace stackmend::adjust {

void CompilerOptions::add(const CompilerOptions& other) {
  for (const auto list :
       {&CompilerOptions::c, &CompilerOptions::cxx, &CompilerOptions::fortran, &CompilerOptions::link,
        &CompilerOptions::nvcc, &CompilerOptions::refused_architectures}) {
    (this->*list).insert((this->*list).end(), (other.*list).begin(), (other.*list).end());
  }
  if (!other.architecture.empty()) architecture = other.architecture;
}

std::string Invocation::variable(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

void Invocation::prepend_directory(const std::string& name, const std::string& entry) {
  const std::string old = variable(name);
  if (!includes(split(old, ':'), entry)) variables[name] = old.empty() ? entry : entry + ":" + old;
}

void Invocation::append_directory(const std::string& name, const std::string& entry) {
  const std::string old = variable(name);
  if (!includes(split(old, ':'), entry)) variables[name] = old.empty() ? entry : old + ":" + entry;
}

void Invocation::append_words(const std::string& name, const Strings& words) {
  if (!words.empty()) variables[name] = trim(variable(name) + " " + join(words, " "));
}

Invocation invocation_of(Strings command, Variables variables, std::string directory) {
  const auto is_assignment = [](const std::string& word) {
    return contains(word, "=") && !word.starts_with('-');
  };
  const auto program = std::find_if_not(command.begin() + 1, command.end(), is_assignment);
  if (file_name(command[0]) == "env" && program != command.end() && !program->starts_with('-')) {
    for (auto word = command.begin() + 1; word != program; ++word)
      variables[std::string(before(*word, "="))] = after(*word, "=");
    command.erase(command.begin(), program);
  }
  return {std::move(command), std::move(variables), std::move(directory)};
}

}  // namespace stackmend::adjust
