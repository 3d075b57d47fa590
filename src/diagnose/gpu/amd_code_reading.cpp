#include "diagnose/gpu/amd_code_reading.h"

#include "base/answer_book.h"
#include "base/path.h"
#include "base/text_rows.h"

namespace stackmend {
namespace {

// "torch_gfx1201.kpack", "TensileLibrary_lazy_gfx11-generic.dat", "Kernels.so-000-gfx90a-xnack-.hsaco"
std::optional<AmdTarget> target_in_file_name(std::string_view path) {
  const std::string_view name = file_name(path);
  const std::string_view rest = name.substr(std::min(name.rfind("gfx"), name.size()));
  return AmdTarget::parse(before(rest.substr(0, rest.find_first_of("._:")), "-xnack"));
}

std::string amd_code_text(const AmdDeviceCode& code) {
  std::string rows;
  add_row(rows, {"marks", marks_for({{code.has_spirv, "spirv"}, {code.is_damaged, "damaged"}})});
  for (const AmdTarget& target : code.targets) add_row(rows, {"target", target.text()});
  for (const std::string& path : code.kernel_packs) add_row(rows, {"pack", path});
  return rows;
}

AmdDeviceCode amd_code_from_text(std::string_view text) {
  AmdDeviceCode code;
  for (const TextRow& row : text_rows(text)) {
    code.has_spirv |= row.key() == "marks" && row.marks(1, "spirv");
    code.is_damaged |= row.key() == "marks" && row.marks(1, "damaged");
    if (row.key() == "pack") code.kernel_packs.push_back(row.text(1));
    const std::optional<AmdTarget> target = AmdTarget::parse(row.text(1));
    if (row.key() == "target" && target) code.targets.push_back(*target);
  }
  return code;
}

}  // namespace

AmdDeviceCode read_amd_code(const FileView& files, const std::string& path) {
  const auto read = [&] {
    const std::optional<MappedFile> mapped = files.map(path);
    return mapped ? read_amd_device_code(mapped->bytes) : AmdDeviceCode{.is_damaged = true};
  };
  AmdDeviceCode code = ask(files, path, {"AMD device code"}, read, amd_code_text, amd_code_from_text);
  for (const std::string& pack : code.kernel_packs) {
    const std::string pattern = normal_path(join_path(parent_path(files.real_path(path)), pack));
    for (const std::string& found : files.glob(replace_all(pattern, "@GFXARCH@", "gfx*"))) {
      const std::optional<AmdTarget> target = target_in_file_name(found);
      if (target) add_once(code.targets, *target);
      // A pack for a whole family, such as gfx110X, does not say which members it serves.
      code.is_damaged |= !target;
    }
  }
  return code;
}

TensileFiles find_tensile_files(const Machine& machine, const std::string& rocblas) {
  const std::string beside = join_path(parent_path(machine.files.real_path(rocblas)), "rocblas");
  const std::string moved = machine.variable("ROCBLAS_TENSILE_LIBPATH");
  Strings directories = {moved};
  if (!moved.starts_with('/')) {
    directories = machine.files.glob(beside + "/*/library");  // Debian's
    directories.insert(directories.begin(), beside + "/library");
  }
  for (const std::string& directory : directories) {
    TensileFiles found{directory};
    for (const char* pattern : {"/TensileLibrary*gfx*", "/gfx*/TensileLibrary*gfx*"}) {
      for (const std::string& path : machine.files.glob(directory + pattern)) {
        if (const std::optional<AmdTarget> target = target_in_file_name(path))
          add_once(found.targets, *target);
      }
    }
    if (!found.targets.empty()) return found;
  }
  return {};
}

}  // namespace stackmend
