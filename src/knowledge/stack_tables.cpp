#include "knowledge/stack_tables.h"

#include "base/error.h"
#include "base/format.h"
#include "base/gpu_target.h"
#include "base/spelling.h"
#include "base/version.h"

namespace stackmend {
namespace {

struct RowKind {
  std::string_view name;
  std::string_view files;
  std::string_view required;
  std::string_view optional;
};

constexpr RowKind k_kinds[] = {
    {"toolkit", "gpu/toolkits", "version capabilities driver_linux floor_linux",
     "driver_windows floor_windows ptx gcc clang macos"},
    {"apple_clang", "gpu/toolkits", "cuda xcode refuses", ""},
    {"generation", "gpu/generations", "name capabilities", "first_driver last_driver"},
    {"cards", "gpu/generations gpu/cards", "capability", "names devices"},
    {"usage", "gpu/usage", "",
     "essential_libraries nvidia_libraries optional_gpu_code calls_nvcc jetson_capabilities"},
    {"framework", "gpu/usage", "name", "packages gpu_packages build_file opens_cuda"},
    {"optional_cudnn", "gpu/usage", "package with_cuda with_cudnn", ""},
    {"package", "packages/packages", "name",
     "aliases distributions installs_as kind follows index gpu_only command opam_name in_listed_order"},
    {"others", "packages/packages", "names", ""},
    {"release", "packages/wheels packages/source_releases gpu/cudnn", "name versions",
     "on needs gpu_needs limits also capabilities"},
    {"build", "packages/builds", "name",
     "versions platforms default_on label cuda runs_with cudnn prefers targets capabilities runtime extra "
     "advice"},
    {"rule", "packages/packages packages/companions packages/source_releases", "name",
     "versions platforms except_label needs gpu_needs limits also capabilities unlabelled library_variables"},
    {"apple_gpu", "packages/packages", "name", "versions lacks macos"},
    {"known_bad", "packages/packages", "name versions defect", "effect mended_in workarounds"},
};

const RowKind* kind_named(std::string_view name) {
  const auto found = std::find_if(std::begin(k_kinds), std::end(k_kinds),
                                  [&](const RowKind& kind) { return kind.name == name; });
  return found == std::end(k_kinds) ? nullptr : found;
}

std::string no_such(std::string_view what, const std::string& name, const Strings& known) {
  const Strings near = near_names(name, known, 1);
  return compose("there is no {} `{}`; {}", what, name,
                 near.empty() ? "there are " + join(known, ", ") : "did you mean " + near[0] + "?");
}

// What the value should have looked like; empty if it does.
std::string_view expected_form(std::string_view kind, std::string_view field, const std::string& value) {
  if (is_one_of(field, {"capability", "capabilities"})) {
    return ComputeCapability::parse(value) ? "" : "a compute capability in quotes, such as \"8.6\"";
  }
  if (field == "targets") return GpuTarget::parse(value) ? "" : "a target such as sm_86 or compute_90";
  if (field == "runtime") {
    return is_one_of(value, {"bundled", "wheels", "system"}) ? "" : "bundled, wheels or system";
  }
  const bool is_version = contains(field, "driver") || field.starts_with("floor_") ||
                          is_one_of(field, {"version", "cuda", "ptx", "gcc", "clang", "xcode", "refuses"}) ||
                          (field == "versions" && kind == "release");
  return !is_version || Version::parse(value) ? "" : "a version";
}

// Empty for a good row.
std::string fault_of(const RowKind& kind, const Table& row) {
  Strings known = {"source", "confirmed"};
  for (const std::string_view list : {kind.required, kind.optional}) {
    for (const std::string_view field : split_words(list)) known.emplace_back(field);
  }
  for (const auto& [field, values] : row.values) {
    if (!includes(known, field)) return no_such("field", field, known);
    for (const std::string& value : values) {
      const std::string_view form = expected_form(kind.name, field, value);
      if (!form.empty()) return compose("{} is `{}`, and should be {}", field, value, form);
    }
  }
  for (const std::string_view field : split_words(kind.required)) {
    if (row.list(field).empty()) return compose("it lacks `{}`", field);
  }
  return "";
}

}  // namespace

void validate_rows(const Table& file, std::string_view origin) {
  if (!file.values.empty()) {
    throw InputError(
        compose("{}: `{}` belongs under a heading such as [[release]]", origin, file.values.begin()->first));
  }
  for (const auto& [name, rows] : file.tables) {
    const RowKind* kind = kind_named(name);
    if (kind == nullptr) {
      Strings names;
      for (const RowKind& each : k_kinds) names.emplace_back(each.name);
      throw InputError(compose("{}: {}", origin, no_such("kind of row", name, names)));
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string fault = fault_of(*kind, rows[i]);
      if (!fault.empty()) throw InputError(compose("{}: [[{}]] number {}: {}", origin, name, i + 1, fault));
    }
  }
}

void StackTables::extend(std::string_view toml, std::string_view origin) {
  Table file = parse_table(toml, origin);
  validate_rows(file, origin);
  m_added.push_back(std::move(file));
}

Rows StackTables::rows(std::string_view kind) const {
  Rows found;
  const auto take = [&](const Table& file) {
    for (const Table& row : file.rows(kind)) found.push_back(&row);
  };
  for (const Table& file : m_added) take(file);
  for (const std::string_view name : split_words(kind_named(kind)->files)) {
    take(embedded_table(std::string(name) + ".toml"));
  }
  return found;
}

Rows StackTables::rows_named(std::string_view kind, std::string_view name) const {
  Rows found = rows(kind);
  std::erase_if(found, [&](const Table* row) { return row->text("name") != name; });
  return found;
}

bool is_confirmed(const Table& row) { return row.text("confirmed") != "false"; }

}  // namespace stackmend
