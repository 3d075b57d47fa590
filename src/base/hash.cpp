#include "base/hash.h"

#include <mbedtls/base64.h>
#include <mbedtls/md.h>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"

namespace stackmend {
namespace {

// The strongest first.
constexpr std::pair<const char*, mbedtls_md_type_t> k_hash_algorithms[] = {
    {"sha512", MBEDTLS_MD_SHA512}, {"sha384", MBEDTLS_MD_SHA384}, {"sha256", MBEDTLS_MD_SHA256},
    {"sha224", MBEDTLS_MD_SHA224}, {"sha1", MBEDTLS_MD_SHA1},     {"md5", MBEDTLS_MD_MD5}};

const mbedtls_md_info_t* find_hash_algorithm(std::string_view name) {
  for (const auto& [known, type] : k_hash_algorithms) {
    if (name == known) return mbedtls_md_info_from_type(type);
  }
  return nullptr;
}

}  // namespace

bool is_hash_algorithm(std::string_view name) { return find_hash_algorithm(name) != nullptr; }

struct Hasher::Context {
  Context() { mbedtls_md_init(&state); }
  Context(const Context&) = delete;
  ~Context() { mbedtls_md_free(&state); }

  mbedtls_md_context_t state;
  size_t digest_size = 0;
};

Hasher::Hasher(std::string_view algorithm) : m_context(std::make_unique<Context>()) {
  const mbedtls_md_info_t* info = find_hash_algorithm(algorithm);
  if (info == nullptr) throw InputError(compose("{} is not a supported hash algorithm", algorithm));
  if (mbedtls_md_setup(&m_context->state, info, /*hmac=*/0) != 0) throw std::bad_alloc();
  m_context->digest_size = mbedtls_md_get_size(info);
  mbedtls_md_starts(&m_context->state);
}

Hasher::Hasher(Hasher&&) noexcept = default;
Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) {
  mbedtls_md_update(&m_context->state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string Hasher::finish() {
  unsigned char digest[MBEDTLS_MD_MAX_SIZE] = {};
  mbedtls_md_finish(&m_context->state, digest);
  std::string hex;
  for (size_t i = 0; i < m_context->digest_size; ++i) hex += compose("{:02x}", digest[i]);
  return hex;
}

std::string hash_of(std::string_view algorithm, std::string_view bytes) {
  Hasher hasher(algorithm);
  hasher.add(bytes);
  return hasher.finish();
}

std::string record_digest(std::string_view hex) {
  std::vector<unsigned char> bytes;
  for (size_t i = 0; i + 1 < hex.size(); i += 2)
    bytes.push_back(static_cast<unsigned char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16)));
  std::string text(hex.size() + 4, '\0');
  size_t size = 0;
  mbedtls_base64_encode(reinterpret_cast<unsigned char*>(text.data()), text.size(), &size, bytes.data(),
                        bytes.size());
  text.resize(size);
  return replace_all(replace_all(before(text, "="), "+", "-"), "/", "_");
}

const Hashes::value_type* strongest_of(const Hashes& hashes) {
  for (const auto& [name, type] : k_hash_algorithms) {
    if (const auto found = hashes.find(name); found != hashes.end()) return &*found;
  }
  return nullptr;
}

}  // namespace stackmend
