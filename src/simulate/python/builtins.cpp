#include "simulate/python/builtins.h"

#include "base/path.h"

namespace stackmend::python {
namespace {

Value unknown_result(std::span<const Value> arguments) {
  return arguments.empty() ? Value() : arguments.back().derived();
}

Value joined(std::string_view directory, std::span<const Value> parts, Value::Kind kind) {
  constexpr size_t k_longest_path = 4096;
  std::string start(directory);
  for (const Value& part : parts) {
    if (!part.is_text() || start.size() > k_longest_path) return unknown_result(parts);
    start = join_path(start, part.text);
  }
  return Value::of_text(start, kind);
}

Value version_info(const Version& version) {
  const Value micro = version.release().size() > 2 ? Value::of_number(version.part(2)) : Value();
  const Value parts[] = {Value::of_number(version.part(0)), Value::of_number(version.part(1)), micro, {}, {}};
  Value info = Value::of_items(parts);
  info.text = "version_info";
  return info;
}

Value environment_variable(const Machine& machine, std::span<const Value> arguments) {
  if (arguments.empty() || arguments[0].kind != Value::Kind::string) return {};
  // A variable that is not set may still be set by the package itself, or by the user's program.
  const auto found = machine.variables.find(std::string(arguments[0].text));
  return found != machine.variables.end() ? Value::of_text(found->second) : Value();
}

// Every imported name comes by, and this turns most of them away.
bool may_hold_constant(std::string_view origin) {
  return origin.starts_with("sys") || origin.starts_with("os") || origin.starts_with("typing") ||
         is_one_of(origin, {"ctypes", "DLFCN"});
}

Value affix_test(const Value& object, std::string_view name, const Value& affixes) {
  bool matches = false;
  for (const Value& affix : affixes.one_or_many()) {
    if (affix.kind != Value::Kind::string) return {};
    matches |= name == "startswith" ? object.text.starts_with(affix.text) : object.text.ends_with(affix.text);
  }
  return Value::of_truth(matches);
}

}  // namespace

Value imported_value(const Runtime& runtime, std::string_view origin, std::string_view member) {
  if (!may_hold_constant(origin)) return Value::of_member(origin, member);
  const Value reference = Value::of_member(origin, member);
  const std::string_view module = before(reference.text, ".");
  const std::string_view name = reference.text.substr(std::min(module.size() + 1, reference.text.size()));
  if (module == "sys") {
    if (name == "platform") return Value::of_text(runtime.interpreter.sys_platform());
    if (name == "version_info") return version_info(runtime.interpreter.version);
    if (name == "prefix" || name == "exec_prefix") return Value::of_text(runtime.interpreter.prefix);
    if (name == "implementation.name") return Value::of_text("cpython");
  } else if (is_one_of(module, {"os", "ctypes", "DLFCN"})) {
    if (name == "name") return Value::of_text(runtime.interpreter.os_name());
    if (name == "sep" || name == "path.sep") return Value::of_text("/");
    if (name == "pardir" || name == "path.pardir") return Value::of_text("..");
    if (name == "RTLD_GLOBAL") return Value::of_number(k_rtld_global);
    if (name == "RTLD_LAZY") return Value::of_number(k_rtld_lazy);
    if (name == "RTLD_NOW") return Value::of_number(k_rtld_now);
    if (name == "RTLD_LOCAL" || name == "DEFAULT_MODE") return Value::of_number(0);
  } else if (name == "TYPE_CHECKING" && module.starts_with("typing")) {
    return Value::of_truth(false);
  }
  return reference;
}

Value attribute_of(const Value& object, std::string_view name) {
  if (object.kind == Value::Kind::path && name == "parent")
    return Value::of_text(parent_path(object.text), Value::Kind::path);
  if (object.kind == Value::Kind::sequence && object.text == "version_info") {
    if (name == "major" || name == "minor") return (*object.items)[name == "major" ? 0 : 1];
  }
  return {};
}

Value call_function(const Runtime& runtime, std::string_view dotted_name, std::span<const Value> arguments) {
  if (dotted_name == "platform.system") return Value::of_text(runtime.interpreter.system_name());
  if (dotted_name == "platform.machine")
    return Value::of_text(machine_name(runtime.interpreter.os, runtime.interpreter.architecture));
  if (dotted_name == "platform.python_implementation") return Value::of_text("CPython");
  if (dotted_name == "sys.getdlopenflags") return Value::of_number(k_rtld_now);
  if (dotted_name == "os.getenv" || dotted_name == "os.environ.get")
    return environment_variable(runtime.machine, arguments);
  if (dotted_name == "os.path.join") return joined("", arguments, Value::Kind::string);
  if (dotted_name == "pathlib.Path") return joined("", arguments, Value::Kind::path);
  // Its answer is a system library, which a file of that name in the package must not stand in for.
  if (dotted_name == "ctypes.util.find_library") return {};
  if (arguments.size() != 1) return unknown_result(arguments);

  const Value& only = arguments[0];
  if (only.kind == Value::Kind::sequence &&
      is_one_of(dotted_name, {"builtins.list", "builtins.tuple", "builtins.sorted"}))
    return only;
  if (dotted_name == "builtins.bool") return Value::of_truth(only.truth());
  if (!only.is_text()) return only.derived();
  if (dotted_name == "os.path.dirname") return Value::of_text(parent_path(only.text));
  if (dotted_name == "os.path.basename") return Value::of_text(file_name(only.text));
  if (dotted_name == "glob.glob")
    return Value::of_item(Value::of_parts({only.text, "*"}, Value::Kind::string));
  if (is_one_of(dotted_name, {"builtins.str", "os.fspath"})) return Value::of_text(only.text);
  if (is_one_of(dotted_name, {"os.path.abspath", "os.path.realpath", "os.path.normpath"}) &&
      only.text.starts_with('/')) {
    return Value::of_text(normal_path(only.text));
  }
  return only.derived();
}

Value call_method(const Value& object, std::string_view name, std::span<const Value> arguments) {
  if (object.kind == Value::Kind::path) {
    if (name == "resolve" || name == "absolute") return object;
    if (name == "as_posix") return Value::of_text(object.text);
    if (name == "joinpath") return joined(object.text, arguments, Value::Kind::path);
    if (name == "with_name") return joined(parent_path(object.text), arguments, Value::Kind::path);
    if (name == "glob") return Value::of_item(joined(object.text, arguments, Value::Kind::path));
  } else if (object.kind == Value::Kind::string) {
    if (name == "lower") return Value::of_text(lower(object.text));
    if ((name == "startswith" || name == "endswith") && arguments.size() == 1)
      return affix_test(object, name, arguments[0]);
    if (name == "format" && !contains(object.text, "%")) {
      return apply_operator("%", Value::of_text(replace_all(object.text, "{}", "%s")),
                            Value::of_items(arguments));
    }
  }
  // `path.with_suffix(".so")` and `path.resolve()` still name the same library.
  return arguments.empty() || name == "with_suffix" ? object.derived() : unknown_result(arguments);
}

}  // namespace stackmend::python
