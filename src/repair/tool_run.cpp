#include "repair/tool_run.h"

#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "base/url_mask.h"
#include "repair/repair_error.h"

namespace stackmend {

std::string without_secrets(std::string_view url) {
  std::string result(url);
  const Login login = find_login(url);
  if (login.may_exist())
    result.replace(login.start, login.is_doubtful ? std::string::npos : login.length, "****");
  if (!contains(result, "://") || !contains(result, "/t/")) return result;
  return compose("{}/t/****/{}", before(result, "/t/"), after(after(result, "/t/"), "/"));
}

std::string describe_failure(const std::string& tool, const ChildResult& result) {
  constexpr size_t k_lines_shown = 6;
  Strings lines;
  for (const std::string_view line :
       split_lines(trim(result.errors).empty() ? result.output : result.errors)) {
    if (!trim(line).empty()) lines.emplace_back(trim(line));
  }
  if (lines.size() > k_lines_shown) lines.erase(lines.begin(), lines.end() - k_lines_shown);
  return mask_urls(
      compose("{} {}{}{}", tool, result.end.describe(), lines.empty() ? "" : ":\n", join(lines, "\n")));
}

ChildResult run_installer(const std::string& tool, const ChildRequest& request) {
  ChildResult result = run_child(request);
  if (!result.end.succeeded()) throw RepairError(describe_failure(tool, result));
  return result;
}

ProcessVariables variables_without(ProcessVariables variables,
                                   std::initializer_list<std::string_view> prefixes) {
  std::erase_if(variables, [&](const auto& each) {
    return is_one_of(each.first, {"PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "LD_PRELOAD"}) ||
           std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return each.first.starts_with(prefix); });
  });
  return variables;
}

std::string find_installer(const std::string& name, const ProcessVariables& variables,
                           Strings usual_directories) {
  Strings directories;
  if (const auto path = variables.find("PATH"); path != variables.end())
    directories = split_directory_list(path->second);
  if (const auto home = variables.find("HOME"); home != variables.end()) {
    for (const char* directory : {".local/bin", ".cargo/bin", "bin"})
      usual_directories.push_back(join_path(home->second, directory));
  }
  usual_directories.emplace_back("/usr/local/bin");
  directories.insert(directories.end(), usual_directories.begin(), usual_directories.end());
  std::erase_if(directories, [](const std::string& directory) { return !directory.starts_with('/'); });
  return find_program(name, join_directory_list(directories)).value_or("");
}

}  // namespace stackmend
