#include "diagnose/gpu/release_findings.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/gpu/known_bad.h"

namespace stackmend {
namespace {

// opam keeps a directory NAME.VERSION for each installed package, and lists them in switch-state.
std::string opam_version(const GpuContext& context, const std::string& name) {
  const std::string records = join_path(context.target.path, ".opam-switch");
  const std::string state = context.files().read_text(records + "/switch-state").value_or("");
  const std::string_view listed =
      before(after(before(after(state, "installed:"), "]"), "\"" + name + "."), "\"");
  if (!listed.empty()) return std::string(listed);
  const Strings directories = context.files().glob(compose("{}/packages/{}.*", records, name));
  if (!directories.empty()) return std::string(after(file_name(directories.back()), "."));
  const std::string meta =
      context.files().read_text(compose("{}/lib/{}/META", context.target.path, name)).value_or("");
  return std::string(before(after(after(meta, "version"), "\""), "\""));
}

// A need of the mended release on a newer OCaml than the switch has.
std::string ocaml_bar(const GpuContext& context, const KnownBadRow& bad) {
  std::string ocaml = opam_version(context, "ocaml");
  for (const ReleaseRow* release : context.tables.rows_named<ReleaseRow>(bad.name)) {
    if (!includes(release->versions, bad.mended_in)) continue;
    for (const std::string& need : release->needs) {
      if (need.starts_with("ocaml") && meets_specifier(ocaml, after(need, "ocaml")) == false) return need;
    }
  }
  return "";
}

}  // namespace

void judge_releases(const GpuContext& context, Report& report) {
  if (context.target.kind == Target::Kind::opam_switch) {
    for (const PackageRow* package : context.tables.rows<PackageRow>()) {
      if (package->opam_name.empty()) continue;
      const std::string version = opam_version(context, package->opam_name);
      const KnownBadRow* row = known_bad_row(context.tables, package->name, version);
      if (row != nullptr)
        report.findings.push_back(known_bad_finding(*row, version, ocaml_bar(context, *row)));
    }
  }
  for (const Package* package : context.examined) {
    const KnownBadRow* row = known_bad_row(context.tables, package->key, package->version);
    if (row != nullptr) report.findings.push_back(known_bad_finding(*row, package->version, ""));
  }
}

}  // namespace stackmend
