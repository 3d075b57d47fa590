#include "logs/live_crash.h"

#include "base/format.h"
#include "base/path.h"
#include "logs/traceback.h"

namespace stackmend {
namespace {

std::string signal_from_words(const std::string& words) {
  if (words == "Segmentation fault") return "SIGSEGV";
  if (words == "Illegal instruction") return "SIGILL";
  if (words == "Bus error") return "SIGBUS";
  return words == "Aborted" ? "SIGABRT" : words;
}

bool is_machinery(const LiveFrame& frame) {
  return frame.path.starts_with("<frozen") || contains(frame.path, "importlib/");
}

std::string module_at(const std::string& path) {
  if (const std::string installed = installed_module(path); !installed.empty()) return installed;
  const std::string_view directory = file_name(parent_path(path));
  const std::string_view name = before(file_name(path), ".");
  return std::string(name == "__init__" ? directory : name);
}

// The imports under way, the outermost first.
Strings imports_under_way(const LiveProcess& process) {
  const std::vector<LiveFrame>& stack = process.fatal_stack;
  Strings imports = process.open_modules;
  for (size_t i = stack.size(); process.open_modules.empty() && i-- > 1;) {
    if (stack[i - 1].function == "<module>" && is_machinery(stack[i]))
      imports.push_back(module_at(stack[i - 1].path));
  }
  // An extension module has no frame of its own.
  if (stack.empty() ? !process.library_being_loaded.empty() : is_machinery(stack.front())) {
    add_once(imports, process.last_import);
  }
  return imports;
}

// Without a native stack, the best guess is the extension that the crashing package loaded last.
std::string last_library_of(const LiveProcess& process, std::string_view package) {
  const auto found =
      std::find_if(process.libraries.rbegin(), process.libraries.rend(), [&](const std::string& each) {
        return !package.empty() &&
               (contains(each, compose("/{}/", package)) || before(file_name(each), ".") == package);
      });
  return found == process.libraries.rend() ? "" : *found;
}

}  // namespace

std::string fatal_signal_of(const LiveProcess& process) { return signal_from_words(process.fatal_signal); }

LogFinding crash_finding(const LiveProcess& process, const std::string& signal) {
  const Strings imports = imports_under_way(process);
  const std::string import = imports.empty() ? "" : imports.back();
  const auto frame = std::find_if_not(process.fatal_stack.begin(), process.fatal_stack.end(), is_machinery);
  const std::string code_owner =
      import.empty() && frame != process.fatal_stack.end() ? installed_module(frame->path) : import;
  const std::string package(before(code_owner, "."));
  const bool is_certain = !process.library_being_loaded.empty();
  const std::string library = is_certain ? process.library_being_loaded : last_library_of(process, package);
  const std::string name(file_name(library));

  Finding finding{.code = signal == "SIGILL" ? Code::cpu_unsupported : Code::crash,
                  .confidence = is_certain || name.empty() ? Confidence::proven : Confidence::likely,
                  .subject = !name.empty()     ? name
                             : package.empty() ? "python"
                                               : package,
                  .summary = compose("Python crashed with {}", signal),
                  .fault = {.source = Fault::Source::log, .user = package, .failing_imports = imports}};
  if (!import.empty()) finding.summary += " while importing " + imports.front();
  if (imports.size() > 1) finding.summary += compose(" (at {})", import);
  if (!name.empty()) finding.summary += (is_certain ? ", in " : ", most likely in ") + name;
  if (signal == "SIGILL") finding.summary += ": it uses instructions that this CPU lacks";
  if (frame != process.fatal_stack.end()) {
    finding.evidence.push_back(
        {.text = "the last Python line that ran", .path = frame->path, .line = frame->line});
  }
  if (!name.empty()) {
    finding.evidence.push_back({.text = !is_certain ? "the last library that this package loaded"
                                        : process.is_in_constructor
                                            ? "its start-up code was running"
                                            : "the loader was mapping or relocating it",
                                .path = normal_path(library)});
  }
  if (is_certain && !process.is_in_constructor && signal == "SIGBUS") {
    finding.code = Code::corrupt_file;
    finding.summary += ": the file is shorter than its header says";
  }
  if (!package.empty()) {
    finding.remedies.push_back(
        {.summary = compose("reinstall or replace {}; this shows what does not fit it", package),
         .actions = {ManualCommand{{"stackmend", "check", process.interpreter}}}});
  }
  return {.finding = std::move(finding), .entry = imports.empty() ? "" : imports.front(), .is_lasting = true};
}

}  // namespace stackmend
