#pragma once

#include <memory>

#include "base/byte_source.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/rule.h"

namespace stackmend {

// One file of a published release.
struct ReleaseFile {
  enum class Kind {
    wheel,
    source,  // an sdist, which the installer has to build
    conda,
  };

  Kind kind = Kind::wheel;
  std::string name;  // normalised for a Python package
  std::string version;
  std::string build;      // conda's build string
  std::string file_name;  // has no directory in it
  std::string url;        // never with credentials; an absolute path for a local file
  std::optional<uint64_t> size;
  Hashes hashes;  // those that the index gives
  std::string requires_python;
  bool is_yanked = false;
  std::optional<int64_t> upload_time;  // in seconds since 1970
  // The setting that admits only older uploads than this one, such as uv's exclude-newer.
  std::optional<Rule> too_new_for;
  size_t precedence = 0;      // a file with a lower one is chosen first, whatever its version
  bool has_metadata = false;  // PEP 658: its METADATA is served beside it
  Hashes metadata_hashes;

  bool is_local() const { return !contains(url, "://"); }
};

// An index did not deliver. The message names the address and the cause, and holds no credentials.
class FetchError : public InputError {
 public:
  using InputError::InputError;
};

// Where releases of Python packages come from. Safe to share among threads. Each call may throw FetchError.
class ReleaseSource {
 public:
  virtual ~ReleaseSource() = default;

  // Every wheel and sdist of the project with this normalised name, for any platform.
  virtual const std::vector<ReleaseFile>& files_of(const std::string& name) const = 0;
  // Where files_of looked and what came of it, for the report on a project that it did not find.
  virtual std::string describe_search(const std::string& name) const = 0;
  // The METADATA that the index serves beside the file, if it does.
  virtual std::optional<std::string> served_metadata(const ReleaseFile& file) const = 0;
  // Only the parts that are read get fetched.
  virtual std::shared_ptr<const ByteSource> open(const ReleaseFile& file) const = 0;
  // The places that were left out, and why.
  virtual Strings complaints() const { return {}; }
};

}  // namespace stackmend
