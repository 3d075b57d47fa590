#pragma once

#include <chrono>

#include "base/error.h"
#include "model/platform.h"

// What the requests and results of several operations share. Each operation throws InputError for a request
// that it cannot serve.
namespace stackmend {

struct MachineOptions {
  // Where another machine's files are mounted or unpacked. Targets are then paths on that machine.
  std::optional<std::string> root;
  GivenPlatform platform;
};

// What is left empty is detected.
struct GpuOptions {
  Strings gpus;  // each a name, a compute capability or "none"
  std::optional<std::string> driver;
};

// Where packages come from, over the user's own settings.
struct ReleaseOptions {
  std::optional<std::string> index_url;
  Strings find_links;
  bool is_offline = false;

  bool names_a_source() const { return index_url || !find_links.empty(); }
};

// The same sources as pip and uv take them, without credentials.
Strings installer_options_for(const ReleaseOptions& options);

// Whether a change may be made.
enum class Consent { ask, given, dry_run };

// The operation that may get past a result's errors.
enum class NextStep { none, fix, fix_with_trust, fix_with_command, run_with_retries };

inline constexpr std::chrono::seconds k_default_time_limit{120};

// The fields of requests that an error can be about.
enum class RequestField {
  root,
  os,
  os_version,
  architecture,
  python,
  gpus,
  driver,
  tables,
  index_url,
  find_links,
  imports,
  environment,
  live,
  time_limit,
  requirement_files,
  output,
  devices,
  model,
  mnist
};

// A front end starts the message with its own names for the fields.
class FieldError : public InputError {
 public:
  FieldError(std::vector<RequestField> at_fault, const std::string& rest_of_message)
      : InputError("an option" + rest_of_message), fields(std::move(at_fault)), rest(rest_of_message) {}

  std::vector<RequestField> fields;
  std::string rest;  // " needs a Python environment"
};

}  // namespace stackmend
