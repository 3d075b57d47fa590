#include "formats/macho/code_signature.h"

#include "base/bytes.h"

namespace stackmend {

bool CodeSignature::is_entitled_to(std::string_view key) const {
  return trim(after(entitlements, "<key>" + std::string(key) + "</key>")).starts_with("<true");
}

CodeSignature parse_code_signature(std::string_view bytes) {
  CodeSignature signature;
  const ByteReader table(bytes, true);
  constexpr uint32_t k_most_blobs = 64;
  for (uint64_t i = 0; table.u32(0) == 0xfade0cc0 && i < std::min(table.u32(8), k_most_blobs); ++i) {
    const uint64_t offset = table.u32(16 + 8 * i);
    const ByteReader blob(table.slice(offset, table.u32(offset + 4)), true);
    if (blob.u32(0) == 0xfade7171) signature.entitlements = blob.slice(8, blob.size());
    if (blob.u32(0) != 0xfade0c02) continue;
    signature.is_present = true;
    signature.has_hardened_runtime = (blob.u32(12) & 0x10000) != 0;
    if (blob.u32(8) >= 0x20200 && blob.u32(48) != 0) signature.team = blob.c_string(blob.u32(48));
    constexpr uint8_t k_sha256 = 2;
    if (blob.u8(37) == k_sha256 && blob.u8(39) >= 12 && blob.u8(39) <= 16) {
      signature.first_page_hash = blob.slice(blob.u32(16), 32);
      signature.page_size = std::min<size_t>(size_t{1} << blob.u8(39), blob.u32(32));
    }
  }
  return signature;
}

}  // namespace stackmend
