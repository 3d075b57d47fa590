#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace stackmend {

// Digests of one file in lower-case hex, by the algorithm's name in Python's hashlib.
using Hashes = std::map<std::string, std::string>;

// The ones that pip knows: md5, sha1, sha224, sha256, sha384 and sha512.
bool is_hash_algorithm(std::string_view name);

class Hasher {
 public:
  // Throws InputError for a name that is no hash algorithm.
  explicit Hasher(std::string_view algorithm);
  Hasher(Hasher&&) noexcept;
  ~Hasher();

  void add(std::string_view bytes);
  // In lower-case hex. Nothing may be added afterwards.
  std::string finish();

 private:
  struct Context;
  std::unique_ptr<Context> m_context;
};

std::string hash_of(std::string_view algorithm, std::string_view bytes);
inline std::string sha256_of(std::string_view bytes) { return hash_of("sha256", bytes); }

// As the RECORD of a wheel spells it: in URL-safe base64 without padding.
std::string record_digest(std::string_view hex);

// The one that is hardest to forge. Null if none has a known algorithm.
const Hashes::value_type* strongest_of(const Hashes& hashes);

}  // namespace stackmend
