#pragma once

#include <cstdint>

#include "base/text.h"

// The identifier and the name of each finding code, in the order of data/codes.toml, which has their meanings
// and their properties.
#define STACKMEND_CODES(EACH)                                  \
  EACH(library_not_found, "library-not-found")                 \
  EACH(symbol_not_found, "symbol-not-found")                   \
  EACH(symbol_version, "symbol-version")                       \
  EACH(cxx_abi_mismatch, "cxx-abi-mismatch")                   \
  EACH(library_shadowed, "library-shadowed")                   \
  EACH(wrong_architecture, "wrong-architecture")               \
  EACH(corrupt_file, "corrupt-file")                           \
  EACH(blocked_by_os, "blocked-by-os")                         \
  EACH(duplicate_runtime, "duplicate-runtime")                 \
  EACH(cpu_unsupported, "cpu-unsupported")                     \
  EACH(os_too_old, "os-too-old")                               \
  EACH(env_path_invalid, "env-path-invalid")                   \
  EACH(module_not_found, "module-not-found")                   \
  EACH(api_drift, "api-drift")                                 \
  EACH(numpy_abi, "numpy-abi")                                 \
  EACH(python_abi, "python-abi")                               \
  EACH(requirement_conflict, "requirement-conflict")           \
  EACH(overlapping_packages, "overlapping-packages")           \
  EACH(source_tree_shadowing, "source-tree-shadowing")         \
  EACH(no_wheel, "no-wheel")                                   \
  EACH(syntax_error, "syntax-error")                           \
  EACH(driver_missing, "driver-missing")                       \
  EACH(driver_too_old, "driver-too-old")                       \
  EACH(driver_mismatch, "driver-mismatch")                     \
  EACH(gpu_arch_unsupported, "gpu-arch-unsupported")           \
  EACH(cpu_only_build, "cpu-only-build")                       \
  EACH(cudnn_mismatch, "cudnn-mismatch")                       \
  EACH(toolkit_not_found, "toolkit-not-found")                 \
  EACH(toolkit_mismatch, "toolkit-mismatch")                   \
  EACH(gpu_fault, "gpu-fault")                                 \
  EACH(gpu_interconnect, "gpu-interconnect")                   \
  EACH(host_compiler_unsupported, "host-compiler-unsupported") \
  EACH(compiler_missing, "compiler-missing")                   \
  EACH(tool_missing, "tool-missing")                           \
  EACH(header_not_found, "header-not-found")                   \
  EACH(link_library_missing, "link-library-missing")           \
  EACH(warning_as_error, "warning-as-error")                   \
  EACH(data_model, "data-model")                               \
  EACH(cxx_standard, "cxx-standard")                           \
  EACH(source_mismatch, "source-mismatch")                     \
  EACH(build_isolation, "build-isolation")                     \
  EACH(build_out_of_memory, "build-out-of-memory")             \
  EACH(disk_full, "disk-full")                                 \
  EACH(permission_denied, "permission-denied")                 \
  EACH(path_too_long, "path-too-long")                         \
  EACH(bad_option, "bad-option")                               \
  EACH(network, "network")                                     \
  EACH(crash, "crash")                                         \
  EACH(resource_limit, "resource-limit")                       \
  EACH(wrong_result, "wrong-result")                           \
  EACH(known_bad_release, "known-bad-release")                 \
  EACH(program_error, "program-error")                         \
  EACH(harmless_message, "harmless-message")                   \
  EACH(import_failed, "import-failed")                         \
  EACH(unfinished_repair, "unfinished-repair")

namespace stackmend {

enum class Code : uint8_t {
#define STACKMEND_IDENTIFIER(identifier, name) identifier,
  STACKMEND_CODES(STACKMEND_IDENTIFIER)
#undef STACKMEND_IDENTIFIER
};

std::string_view name_of(Code code);
std::optional<Code> code_named(std::string_view name);

inline bool is_one_of(Code code, std::initializer_list<Code> choices) { return includes(choices, code); }

}  // namespace stackmend
