#include "formats/python/markers.h"

#include "base/text.h"

namespace stackmend::python {
namespace {

void note_sys_modules(std::string_view subscript, Markers& markers) {
  const std::string_view line = before(subscript.substr(0, 400), "\n");
  const bool is_own = line.starts_with("[__name__]");
  // A subscript that runs over several lines is taken for an assignment.
  const bool assigns =
      !contains(line, "]") || contains(line, "] = ") || (contains(line, "]=") && !contains(line, "]=="));
  markers.defines_names_dynamically |= is_own;
  markers.replaces_itself |= is_own && trim(after(line, "]")).starts_with('=');
  markers.writes_sys_modules |= assigns;
}

void note_list_change(std::string_view list, Markers& markers) {
  markers.edits_sys_path |= list.ends_with("sys.path");
  markers.installs_finder |= list.ends_with("meta_path") || list.ends_with("__path__");
  markers.changes_all |= list.ends_with("__all__");
}

bool is_windows_load(std::string_view callee) {
  if (callee.back() == 'y')
    return callee.ends_with("add_dll_directory") || callee.ends_with("AddDllDirectory");
  callee.remove_suffix(1);
  return callee.ends_with("LoadLibrary") || callee.ends_with("LoadLibraryEx") ||
         callee.ends_with("SetDllDirectory");
}

}  // namespace

void note_marker(std::string_view source, size_t bracket, Markers& markers) {
  const std::string_view text = source.substr(0, bracket);
  if (source[bracket] == '[') {
    // A module that takes itself out of sys.modules does so to put something else there.
    markers.defines_names_dynamically |= text.ends_with("\ndel sys.modules");
    if (text.ends_with("environ")) markers.variable_uses.push_back(source.substr(bracket + 1, 12));
    if (text.ends_with("sys.modules")) note_sys_modules(source.substr(bracket), markers);
    if (source.substr(bracket, 2) == "[:" || source.substr(bracket, 3) == "[0:")
      note_list_change(text, markers);
    return;
  }
  const auto loads_if = [&](bool is_load) {
    if (is_load) markers.load_calls.push_back(source.data() + bracket);
  };
  switch (text.back()) {
    case 's':
      markers.defines_names_dynamically |= text.ends_with("globals");
      loads_if(text.ends_with("setdlopenflags"));
      break;
    case '_':
      markers.defines_names_dynamically |= text.ends_with("_convert_");
      break;
    case 'L':
      loads_if(text.ends_with("DLL"));
      break;
    case 'n':
      loads_if(text.ends_with(".dlopen"));
      break;
    case 'y':
      loads_if(text.ends_with("LoadLibrary") || text.ends_with(".load_library") ||
               text.ends_with("load_op_library"));
      [[fallthrough]];
    case 'A':
    case 'W':
      if (is_windows_load(text)) markers.windows_load_calls.push_back(source.data() + bracket);
      break;
    case 'b':
      loads_if(text.ends_with("_dynamic_lib"));
      break;
    case 'r':
      markers.calls_setattr |= text.ends_with("setattr");
      markers.edits_sys_path |= text.ends_with("addsitedir");
      break;
    case 'd':
      if (text.ends_with(".append") || text.ends_with(".extend"))
        note_list_change(text.substr(0, bracket - 7), markers);
      break;
    case 't':
      if (text.ends_with(".insert")) note_list_change(text.substr(0, bracket - 7), markers);
      markers.writes_sys_modules |= text.ends_with("sys.modules.setdefault");
      markers.defines_names_dynamically |=
          text.ends_with("._convert") ||
          (text.ends_with("sys.modules.get") && source.substr(bracket, 9) == "(__name__");
      break;
    case 'e':
      markers.writes_sys_modules |= text.ends_with("sys.modules.update");
      // Copying another package's globals brings its __path__ along.
      markers.installs_finder |= text.ends_with("globals().update") &&
                                 before(source.substr(bracket, 200), ")").ends_with(".__dict__");
      break;
    default:
      break;
  }
}

bool is_marker(std::string_view source, size_t bracket) {
  // Most that get this far are the everyday `append`, `getattr` and `get`.
  const std::string_view text = source.substr(0, bracket);
  if (text.ends_with(".append") && !text.ends_with("path.append") && !text.ends_with("__.append"))
    return false;
  if (text.ends_with("attr") ? !text.ends_with("setattr")
                             : text.ends_with("get") && !text.ends_with("modules.get"))
    return false;
  Markers markers;
  note_marker(source, bracket, markers);
  return markers != Markers();
}

void note_global_names(std::string_view line, Markers& markers) {
  constexpr size_t k_keyword_length = 6;
  size_t at = k_keyword_length;
  while (at < line.size()) {
    const size_t start = at;
    while (at < line.size() && is_word_character(line[at])) ++at;
    if (at > start) {
      markers.global_names.push_back(line.substr(start, at - start));
    } else if (line.substr(at, 2) == "\\\n") {
      at += 2;
    } else if (line[at] == ',' || line[at] == ' ' || line[at] == '\t') {
      ++at;
    } else {
      break;
    }
  }
}

}  // namespace stackmend::python
