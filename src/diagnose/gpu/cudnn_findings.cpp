#include "diagnose/gpu/cudnn_findings.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend {
namespace {

// In as many numbers as both have, up to the minor version: patch releases mix freely.
bool disagree(const std::optional<Version>& left, const std::optional<Version>& right) {
  if (!left || !right) return false;
  const bool have_minors = left->release().size() > 1 && right->release().size() > 1;
  return left->part(0) != right->part(0) || (have_minors && left->part(1) != right->part(1));
}

// Empty if the copy agrees with itself. Several versions side by side are fine.
std::string inner_fault(const CudnnCopy& copy) {
  bool header_has_library = false;
  for (const CudnnFile& file : copy.files) {
    const std::string_view name = file_name(file.path);
    if (file.target.empty()) return compose("{} is a link that leads nowhere", name);
    if (disagree(file.named_version, file.version))
      return compose("{} is really cuDNN {}", name, file.version->text());
    if (!file.named_version && disagree(copy.header_version, file.version)) {
      return compose("its header is cuDNN {}, and {} leads to cuDNN {}", copy.header_version->text(), name,
                     file.version->text());
    }
    header_has_library |= !disagree(copy.header_version, file.version);
  }
  return header_has_library ? ""
                            : compose("its header is cuDNN {}, and no library of that version is there",
                                      copy.header_version->text());
}

class CudnnJudge {
 public:
  CudnnJudge(const GpuContext& context, const std::vector<CudaUser>& users, Report& report)
      : m_context(context), m_users(users), m_report(report) {}

  void judge() {
    const std::optional<Finding> left_out = built_without_cudnn();
    bool reported = false;
    for (const CudnnCopy& copy : m_context.installs.cudnn) {
      const std::string fault = inner_fault(copy);
      if (fault.empty() || (!is_built_against() && !is_loaded(copy) && m_users.empty())) continue;
      m_report.findings.push_back(mixed_copy(copy, fault));
      if (left_out) m_report.findings.back().evidence.push_back({left_out->summary});
      reported = true;
    }
    if (left_out && !reported) m_report.findings.push_back(*left_out);
    for (const CudaUser& user : m_users) {
      if (const LibraryFile* library = user.loads("libcudnn.so")) judge_loaded(user, *library);
    }
  }

 private:
  bool has_fault() const {
    return std::any_of(m_report.findings.begin(), m_report.findings.end(), [](const Finding& each) {
      return each.code == Code::cudnn_mismatch && each.severity == Severity::error;
    });
  }

  bool is_built_against() const {
    const Rows<OptionalCudnnRow> rows = m_context.tables.rows<OptionalCudnnRow>();
    return std::any_of(rows.begin(), rows.end(), [&](const OptionalCudnnRow* row) {
      return !m_context.packages_meeting(row->package).empty();
    });
  }

  bool is_in(const CudnnCopy& copy, const LibraryFile& library) const {
    return m_context.files().real_path(std::string(parent_path(library.path))) ==
           m_context.files().real_path(copy.library_directory);
  }

  bool is_loaded(const CudnnCopy& copy) const {
    return std::any_of(m_users.begin(), m_users.end(), [&](const CudaUser& user) {
      const LibraryFile* library = user.loads("libcudnn.so");
      return library != nullptr && is_in(copy, *library);
    });
  }

  // A stale header harms only a build; a library under another version's name harms whoever loads it.
  bool loads_a_misnamed_file(const CudnnCopy& copy) const {
    return std::any_of(copy.files.begin(), copy.files.end(), [&](const CudnnFile& file) {
      return disagree(file.named_version, file.version) &&
             std::any_of(m_users.begin(), m_users.end(), [&](const CudaUser& user) {
               const LibraryFile* library = user.loads(file_name(file.path));
               return library != nullptr && is_in(copy, *library);
             });
    });
  }

  Finding mixed_copy(const CudnnCopy& copy, const std::string& fault) const {
    Finding finding{
        .code = Code::cudnn_mismatch,
        .severity = is_built_against() || loads_a_misnamed_file(copy) ? Severity::error : Severity::warning,
        .subject = "cudnn",
        .summary = compose("the cuDNN in {} mixes versions: {}", copy.library_directory, fault),
        .effect = "what is built against it leaves cuDNN out, or fails when it calls it",
        .remedies = {
            {"remove every cudnn header and library there, copy one version in with `cp -P`, and rebuild "
             "what used it, with pip's --no-cache-dir"}}};
    if (copy.header_version)
      finding.evidence.push_back({.text = "declares " + copy.header_version->text(), .path = copy.header});
    for (const CudnnFile& file : copy.files) {
      const std::string text = file.target.empty() ? "leads nowhere"
                               : file_name(file.target) != file_name(file.path)
                                   ? compose("leads to {}", file_name(file.target))
                               : file.version ? "is cuDNN " + file.version->text()
                                              : "names no version";
      finding.evidence.push_back({.text = text, .path = file.path});
    }
    return finding;
  }

  std::optional<Finding> built_without_cudnn() const {
    if (m_context.installs.cudnn.empty()) return std::nullopt;
    for (const OptionalCudnnRow* row : m_context.tables.rows<OptionalCudnnRow>()) {
      for (const Package* package : m_context.packages_meeting(row->package)) {
        const auto has = [&](const std::string& pattern) {
          return !m_context.files().glob(join_path(package->directory, pattern)).empty();
        };
        if (has(row->with_cudnn) || !has(row->with_cuda)) continue;
        return Finding{
            .code = Code::cudnn_mismatch,
            .subject = package->name,
            .summary = compose("{} was built without cuDNN", package->label()),
            .effect = "it says \"cuDNN is not enabled\", whatever cuDNN is installed later",
            .evidence = {{.text = "is absent", .path = join_path(package->directory, row->with_cudnn)}},
            .remedies = {{compose("build {} again with pip's --no-cache-dir, where it can find cudnn.h",
                                  package->name)}}};
      }
    }
    return std::nullopt;
  }

  std::optional<Version> version_of(const LibraryFile& library) const {
    const std::optional<Version> named =
        Version::parse(after(file_name(m_context.files().real_path(library.path)), ".so."));
    if (named && named->release().size() > 1) return named;
    for (const CudnnCopy& copy : m_context.installs.cudnn) {
      if (is_in(copy, library) && copy.header_version && !disagree(copy.header_version, named))
        return copy.header_version;
    }
    return named;
  }

  // A run path that LD_LIBRARY_PATH outranks lets cuDNN open another copy's parts.
  bool report_mixed_parts(const CudaUser& user, const LibraryFile& library, const Version& version) {
    for (const std::string& own :
         m_context.files().glob(replace_all(library.path, "/libcudnn.so.", "/libcudnn_*.so."))) {
      const LibraryFile* part = user.loads(file_name(own));
      if (part == nullptr) part = m_context.locate(file_name(own), &library);
      if (part == nullptr || !disagree(version_of(*part), version)) continue;
      m_report.findings.push_back(
          {.code = Code::cudnn_mismatch,
           .severity = m_context.has_nvidia_gpu() ? Severity::error : Severity::warning,
           .confidence = Confidence::likely,
           .subject = "cudnn",
           .summary = compose("{} loads cuDNN {}, which gets {} from cuDNN {}", user.label, version.text(),
                              file_name(own), version_of(*part)->text()),
           .effect = "the first convolution fails on an undefined symbol or a version check",
           .evidence = {{.text = "is loaded", .path = library.path},
                        {.text = "is found before the one beside it", .path = part->path}},
           .remedies = {{compose("take {} off LD_LIBRARY_PATH", parent_path(part->path))}}});
      return true;
    }
    return false;
  }

  // Within a major version, a newer cuDNN serves a build for an older one, and not the other way round.
  void judge_loaded(const CudaUser& user, const LibraryFile& library) {
    if (includes(m_judged, &library)) return;
    const std::optional<Version> version = version_of(library);
    if (!version) return;
    m_judged.push_back(&library);
    if (report_mixed_parts(user, library, *version)) return;
    const std::string bound = user.build != nullptr ? user.build->cudnn : "";
    const std::optional<Version> least =
        Version::parse(bound.size() > 2 ? before(before(std::string_view(bound).substr(2), ","), ".*") : "");
    // A wheel of the wrong version is a broken requirement, and is reported as that.
    if (least && disagree(version, least) && version < least && !contains(library.path, "-packages/")) {
      m_report.findings.push_back(
          {.code = Code::cudnn_mismatch,
           .severity = m_context.has_nvidia_gpu() ? Severity::error : Severity::warning,
           .confidence = Confidence::likely,
           .subject = "cudnn",
           .summary = compose("{} needs cuDNN {} or newer, and loads {}", user.label, least->text(),
                              version->text()),
           .evidence = {{.text = "is the copy that the loader takes", .path = library.path}},
           .remedies = {{compose("take {} off the library search path, or put a newer cuDNN there",
                                 parent_path(library.path))}}});
    } else if (!has_fault() && (!user.cudnn_major || user.cudnn_major == version->part(0))) {
      m_report.fits.push_back(
          compose("cuDNN {} in {} fits {}", version->text(), parent_path(library.path), user.label));
    }
  }

  const GpuContext& m_context;
  const std::vector<CudaUser>& m_users;
  Report& m_report;
  std::vector<const LibraryFile*> m_judged;
};

}  // namespace

void judge_cudnn(const GpuContext& context, const std::vector<CudaUser>& users, Report& report) {
  CudnnJudge(context, users, report).judge();
}

}  // namespace stackmend
