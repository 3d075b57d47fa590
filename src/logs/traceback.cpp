#include "logs/traceback.h"

#include "base/identifier.h"
#include "base/path.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

struct Frame {
  std::string path;
  std::string line;
  std::string function;
};

std::optional<Frame> frame_of(const LogLine& line) {
  if (line.is_source ||
      !(contains(line.text, ".py") || contains(line.text, "<") || contains(line.text, "In"))) {
    return std::nullopt;
  }
  for (const Table& form : embedded_table("logs/layout.toml").rows("frame")) {
    if (!contains(line.text, form.text("holds"))) continue;
    if (std::optional<PatternMatch> match = find_pattern(form.text("match"), line.text)) {
      return Frame{replace_all(match->fields["path"], "\\", "/"), match->fields["line"],
                   match->fields["function"]};
    }
  }
  return std::nullopt;
}

bool has_any(std::string_view text, const Strings& parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(text, part); });
}

std::string_view place_of(const std::string& path) {
  const std::string name = lower(path);
  if (!installed_module(path).empty() || name.ends_with(".pyx")) return "installed";
  if (has_any(name, {"/pip-", "/builds-v", "/sdists-v", "setup.py"})) return "build";
  if (has_any(name, {"/lib/python", "/lib64/python"})) return "standard";
  return contains(name, ":/") && contains(name, "/lib/") ? "standard" : "own";
}

void relate_to_module(LogFields& fields, std::string_view module) {
  const std::string path = "/" + fields["frame"];
  const std::string top(before(module, "."));
  const bool is_same = contains(path, "/" + top + "/") || path.ends_with("/" + top + ".py");
  if (is_same) fields["same_package"] = fields["frame_package"] = top;
  if (path.ends_with("/" + top + ".py")) fields["same_file"] = top;
  // Python 2 names a package's own module without the package.
  const std::string_view directory = file_name(parent_path(path));
  if (top.starts_with('_') && !directory.empty()) fields.emplace("frame_package", directory);
}

}  // namespace

bool is_exception_line(const LogLine& line) {
  const std::string_view name = before(trim(line.text), ":");
  if (line.is_source || name == "Error" || !is_module_name(name)) return false;
  const auto is_its_ending = [&](std::string_view ending) { return name.ends_with(ending); };
  return std::ranges::any_of(embedded_table("logs/layout.toml").list("exception_endings"), is_its_ending);
}

std::optional<TracebackFrame> frame_in(const LogLine& line) {
  const std::optional<Frame> frame = frame_of(line);
  if (!frame) return std::nullopt;
  const std::string_view function =
      trim(before(after(after(line.text, file_name(frame->path)), " in "), "("));
  return TracebackFrame{frame->path, static_cast<size_t>(parse_number(frame->line).value_or(0)),
                        std::string(function)};
}

bool is_import_machinery(std::string_view path) {
  return has_any(path, embedded_table("logs/layout.toml").list("machinery"));
}

std::string installed_module(std::string_view path) {
  const std::string slashed = replace_all(path, "\\", "/");
  const size_t site = slashed.rfind("-packages/");
  if (site == std::string::npos) return "";
  Strings names;
  for (const std::string_view part : split(after(std::string_view(slashed).substr(site), "/"), '/')) {
    if (part.ends_with(".egg") || part.empty()) continue;
    if (part == "..") break;
    if (const std::string_view name = before(part, "."); name != "__init__") names.emplace_back(name);
  }
  return join(names, ".");
}

LogFields traceback_fields(std::span<const LogLine> lines, std::string_view module) {
  LogFields fields;
  bool has_left_packages = false;
  bool raises_for_caller = true;
  for (auto line = lines.rbegin(); line != lines.rend() && !contains(line->text, "most recent call");
       ++line) {
    const std::optional<Frame> frame = frame_of(*line);
    if (!frame) continue;
    fields["frames"].insert(0, frame->path + "\n");
    if (is_import_machinery(frame->path)) continue;
    fields.emplace("frame", frame->path);
    fields.emplace("frame_line", frame->line);
    fields.emplace("place", place_of(frame->path));
    raises_for_caller &= includes(embedded_table("logs/layout.toml").list("stand_ins"), frame->function);
    if (const std::string name = installed_module(frame->path); !name.empty() && !has_left_packages) {
      const std::string_view package = before(name, ".");
      if (!raises_for_caller) fields.emplace("package", package);
      if (!raises_for_caller && package != before(module, ".")) fields.emplace("importer", package);
      fields["entry"] = name;
    }
    // Further out than the user's code are only its runners, such as pytest or IPython.
    has_left_packages |= place_of(frame->path) == "own" && !frame->path.starts_with('<');
  }
  if (fields.contains("frame") && !module.empty()) relate_to_module(fields, module);
  return fields;
}

}  // namespace stackmend
