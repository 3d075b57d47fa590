#include "diagnose/gpu/host_compiler.h"

#include "base/format.h"
#include "formats/host_config.h"

namespace stackmend {
namespace {

struct CompilerSupport {
  enum class Kind { unknown, accepted, refused };

  Kind kind = Kind::unknown;
  Confidence confidence = Confidence::likely;
  Evidence evidence;
};

std::string label_of(const NvccHost& host) {
  if (!host.version) return host.xcode ? "the clang of Xcode " + host.xcode->text() : host.path;
  const Version& version = *host.version;
  if (host.family == NvccHost::Family::msvc) return "MSVC " + version.text();
  if (host.family != NvccHost::Family::apple_clang) {
    return compose("{} {}", host.family == NvccHost::Family::gcc ? "gcc" : "clang", version.text());
  }
  // The number in brackets is how nvcc's refusal spells it.
  return compose("Apple clang {} ({})", version.text(),
                 version.part(0) * 10000 + version.part(1) * 100 + version.part(2));
}

HostConfigResult ask_header(const std::string& header, const NvccHost& host) {
  const Version& version = *host.version;
  if (host.family == NvccHost::Family::msvc) {
    // Toolset 14.41 is compiler 19.41.
    const long long number = (version.part(0) + 5) * 100 + version.part(1);
    return judge_by_host_config(header,
                                {{"__CUDACC__", 1},
                                 {"__NVCC__", 1},
                                 {"__cplusplus", 199711},
                                 {"_WIN32", 1},
                                 {"_WIN64", 1},
                                 {"_M_X64", 100},
                                 {"_MSC_VER", number}},
                                {"_MSC_VER"});
  }
  CompilerMacros macros = {{"__CUDACC__", 1},
                           {"__NVCC__", 1},
                           {"__cplusplus", 201703},
                           {"__x86_64__", 1},
                           {"__LP64__", 1},
                           {"__GNUC__", version.part(0)},
                           {"__GNUC_MINOR__", version.part(1)}};
  macros[host.family == NvccHost::Family::apple_clang ? "__APPLE__" : "__linux__"] = 1;
  if (host.family == NvccHost::Family::gcc) return judge_by_host_config(header, macros, {"__GNUC__"});
  // Every clang poses as gcc 4.2.
  macros["__GNUC__"] = 4;
  macros["__GNUC_MINOR__"] = 2;
  macros.insert(
      {{"__clang__", 1}, {"__clang_major__", version.part(0)}, {"__clang_minor__", version.part(1)}});
  if (host.family == NvccHost::Family::apple_clang) {
    macros.insert(
        {{"__MACH__", 1}, {"__apple_build_version__", version.part(0) * 1000000 + version.part(1) * 10000}});
  }
  return judge_by_host_config(header, macros, {"__clang_major__", "__apple_build_version__"});
}

const AppleClangRow* apple_row(const Knowledge& tables, const CudaToolkit& toolkit) {
  for (const AppleClangRow* row : tables.rows<AppleClangRow>()) {
    if (Version::parse(row->cuda) == toolkit.version) return row;
  }
  return nullptr;
}

// A limit of "12" covers every 12.x, and one of "7.2" every 7.2.x.
bool exceeds(const Version& version, const std::string& limit) {
  return version > Version::parse(limit) && meets_specifier(version.text(), "==" + limit + ".*") == false;
}

CompilerSupport ask_tables(const GpuContext& context, const CudaToolkit& toolkit, const NvccHost& host) {
  const auto support = [](bool refused, std::string text) {
    return CompilerSupport{refused ? CompilerSupport::Kind::refused : CompilerSupport::Kind::accepted,
                           Confidence::likely,
                           {std::move(text)}};
  };
  if (!toolkit.version || host.family == NvccHost::Family::msvc) return {};
  if (host.family == NvccHost::Family::apple_clang) {
    const AppleClangRow* row = apple_row(context.tables, toolkit);
    if (row == nullptr) return {};
    return support(
        host.version ? host.version >= Version::parse(row->refuses) : exceeds(*host.xcode, row->xcode),
        compose("by the tables, Xcode {} is the newest that {} takes", row->xcode, toolkit.label()));
  }
  const CudaReleases releases(context.tables, Os::linux);
  const CudaRelease* release = releases.find(*toolkit.version);
  const char* family = host.family == NvccHost::Family::gcc ? "gcc" : "clang";
  if (release == nullptr || !host.version) return {};
  const std::string& limit = host.family == NvccHost::Family::gcc ? release->row->gcc : release->row->clang;
  if (limit.empty()) return {};
  return support(exceeds(*host.version, limit),
                 compose("by the tables, {} {} is the newest that {} takes", family, limit, toolkit.label()));
}

CompilerSupport support_for(const GpuContext& context, const CudaToolkit& toolkit, const NvccHost& host) {
  const std::optional<std::string> header =
      toolkit.host_config.empty() ? std::nullopt : context.files().read_text(toolkit.host_config);
  const HostConfigResult found = header && host.version ? ask_header(*header, host) : HostConfigResult();
  if (!found.tests_version) return ask_tables(context, toolkit, host);
  if (found.refusing_line == 0) return {CompilerSupport::Kind::accepted};
  return {CompilerSupport::Kind::refused,
          Confidence::proven,
          {found.message, toolkit.host_config, found.refusing_line, found.condition}};
}

Remedy remedy_for(const GpuContext& context, const CudaToolkit& toolkit, const NvccHost& host) {
  if (host.family == NvccHost::Family::apple_clang) {
    const AppleClangRow* row = apple_row(context.tables, toolkit);
    return {compose("install {}, and select it with xcode-select",
                    row != nullptr ? "Xcode " + row->xcode : "an older Xcode")};
  }
  for (const NvccHost& other : context.installs.other_hosts) {
    if (!other.version || support_for(context, toolkit, other).kind != CompilerSupport::Kind::accepted)
      continue;
    if (other.family == NvccHost::Family::msvc) {
      return {compose(
          "build with MSVC {}: first run \"{}/VC/Auxiliary/Build/vcvars64.bat\" -vcvars_ver={}.{} in cmd",
          other.version->text(), before(other.path, "/VC/Tools/"), other.version->part(0),
          other.version->part(1))};
    }
    return {.summary = "give nvcc " + other.path,
            .actions = {SetVariable{"NVCC_PREPEND_FLAGS",
                                    std::string(trim(context.system.machine().variable("NVCC_PREPEND_FLAGS") +
                                                     " -ccbin " + other.path))}}};
  }
  if (host.family == NvccHost::Family::msvc) {
    return {
        "install a toolkit that takes it, or add an MSVC toolset that this one takes under \"Individual "
        "components\" in the Visual Studio Installer"};
  }
  return {"install a compiler that it takes and give it to nvcc with -ccbin, or install a newer toolkit"};
}

}  // namespace

void judge_host_compiler(const GpuContext& context, Report& report) {
  const CudaToolkit* toolkit = context.installs.compiler();
  if (toolkit == nullptr || !context.installs.host) return;
  const NvccHost& host = *context.installs.host;
  const CompilerSupport support = support_for(context, *toolkit, host);
  const std::string nvcc = compose("the nvcc of {} in {}", toolkit->label(), toolkit->directory);
  if (support.kind == CompilerSupport::Kind::unknown) {
    report.unknown.push_back(
        {compose("whether {} takes {}", nvcc, label_of(host)), "neither host_config.h nor the tables say"});
  }
  if (support.kind == CompilerSupport::Kind::accepted)
    report.examined.push_back(compose("{} takes {}", nvcc, label_of(host)));
  if (support.kind != CompilerSupport::Kind::refused) return;
  // Wheels never call nvcc, so for most environments this matters only to a later build.
  const std::vector<const Package*> callers = context.nvcc_callers();
  report.findings.push_back({.code = Code::host_compiler_unsupported,
                             .severity = callers.empty() ? Severity::warning : Severity::error,
                             .confidence = support.confidence,
                             .subject = "nvcc",
                             .summary = compose("{} refuses {}", nvcc, label_of(host)),
                             .effect = callers.empty()
                                           ? "no CUDA code can be compiled"
                                           : compose("{} calls nvcc for every kernel", callers[0]->label()),
                             .evidence = {support.evidence},
                             .remedies = {remedy_for(context, *toolkit, host)}});
}

}  // namespace stackmend
