#pragma once

#include "base/text.h"

// The signature of a Mach-O image, as XNU's osfmk/kern/cs_blobs.h lays it out. Numbers are big-endian.
//
//   table      0 magic 0xfade0cc0   8 u32 count   12 for each blob: u32 slot, u32 offset
//   directory  0 magic 0xfade0c02   8 u32 version   12 u32 flags   16 u32 offset of the hashes
//              36 u8 hash size   37 u8 hash type   39 u8 log2 of the page size   48 u32 offset of the team
namespace stackmend {

struct CodeSignature {
  bool is_present = false;
  bool has_hardened_runtime = false;
  std::string_view team;
  std::string_view entitlements;  // a property list
  // The SHA-256 of the image's first `page_size` bytes, where its load commands are. Empty for other hashes.
  std::string_view first_page_hash;
  size_t page_size = 0;

  bool is_entitled_to(std::string_view key) const;
};

CodeSignature parse_code_signature(std::string_view bytes);

}  // namespace stackmend
