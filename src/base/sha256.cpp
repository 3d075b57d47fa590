#include "base/sha256.h"

#include <bit>

#include "base/bytes.h"
#include "base/format.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace stackmend {
namespace {

using HashState = std::array<uint32_t, 8>;
constexpr size_t k_hash_block = 64;

constexpr uint32_t k_round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

void hash_portably(HashState& state, std::string_view block) {
  const ByteReader reader(block, true);
  uint32_t words[64];
  for (size_t i = 0; i < 16; ++i) words[i] = reader.u32(4 * i);
  for (size_t i = 16; i < 64; ++i) {
    const uint32_t early = words[i - 15];
    const uint32_t late = words[i - 2];
    words[i] = words[i - 16] + words[i - 7] + (std::rotr(early, 7) ^ std::rotr(early, 18) ^ (early >> 3)) +
               (std::rotr(late, 17) ^ std::rotr(late, 19) ^ (late >> 10));
  }
  auto [a, b, c, d, e, f, g, h] = state;
  for (size_t i = 0; i < 64; ++i) {
    const uint32_t first = h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) +
                           ((e & f) ^ (~e & g)) + k_round_constants[i] + words[i];
    const uint32_t second =
        (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  const HashState added = {a, b, c, d, e, f, g, h};
  for (size_t i = 0; i < state.size(); ++i) state[i] += added[i];
}

#if defined(__x86_64__)
// The compilers' own vector types and built-ins: <immintrin.h> takes seconds to compile.
using Lanes = int __attribute__((vector_size(16)));
using Sums = uint32_t __attribute__((vector_size(16)));

bool has_sha_instructions() {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_SHA) != 0;
}

__attribute__((target("sha,sse4.1"))) void hash_by_instructions(HashState& state, std::string_view blocks) {
  Sums abef = {state[5], state[4], state[1], state[0]};
  Sums cdgh = {state[7], state[6], state[3], state[2]};
  for (const char *block = blocks.data(), *end = block + blocks.size(); block != end; block += k_hash_block) {
    const Sums abef_before = abef;
    const Sums cdgh_before = cdgh;
    Sums words[16];
    std::memcpy(words, block, k_hash_block);
    for (size_t i = 0; i < 16; ++i) {
      Sums& next = words[i];
      if (i < 4) {
        next = next << 24 | (next & 0xff00) << 8 | (next >> 8 & 0xff00) | next >> 24;
      } else {
        next = Sums(__builtin_ia32_sha256msg1(Lanes(words[i - 4]), Lanes(words[i - 3]))) +
               __builtin_shufflevector(words[i - 2], words[i - 1], 1, 2, 3, 4);
        next = Sums(__builtin_ia32_sha256msg2(Lanes(next), Lanes(words[i - 1])));
      }
      Sums keyed;
      std::memcpy(&keyed, k_round_constants + 4 * i, sizeof keyed);
      keyed += next;
      cdgh = Sums(__builtin_ia32_sha256rnds2(Lanes(cdgh), Lanes(abef), Lanes(keyed)));
      keyed = __builtin_shufflevector(keyed, keyed, 2, 3, 2, 3);
      abef = Sums(__builtin_ia32_sha256rnds2(Lanes(abef), Lanes(cdgh), Lanes(keyed)));
    }
    abef += abef_before;
    cdgh += cdgh_before;
  }
  state = {abef[3], abef[2], cdgh[3], cdgh[2], abef[1], abef[0], cdgh[1], cdgh[0]};
}
#endif

void hash_blocks(HashState& state, std::string_view blocks) {
#if defined(__x86_64__)
  static const bool is_fast = has_sha_instructions();
  // A single block goes the portable way, so that every test on a machine with the instructions runs both.
  if (is_fast && blocks.size() > k_hash_block) return hash_by_instructions(state, blocks);
#endif
  for (; !blocks.empty(); blocks.remove_prefix(k_hash_block)) hash_portably(state, blocks);
}

}  // namespace

void Sha256::add(std::string_view bytes) {
  m_length += bytes.size();
  if (!m_pending.empty()) {
    const size_t taken = std::min(bytes.size(), k_hash_block - m_pending.size());
    m_pending += bytes.substr(0, taken);
    bytes.remove_prefix(taken);
    if (m_pending.size() < k_hash_block) return;
    hash_blocks(m_state, m_pending);
  }
  const size_t whole = bytes.size() - bytes.size() % k_hash_block;
  hash_blocks(m_state, bytes.substr(0, whole));
  m_pending = bytes.substr(whole);
}

std::string Sha256::finish() {
  std::string padding = "\x80" + std::string((2 * k_hash_block - 9 - m_pending.size()) % k_hash_block, '\0');
  for (int shift = 56; shift >= 0; shift -= 8) padding += static_cast<char>(m_length * 8 >> shift);
  add(padding);
  std::string digest;
  for (const uint32_t word : m_state) digest += compose("{:08x}", word);
  return digest;
}

std::string sha256_of(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

}  // namespace stackmend
