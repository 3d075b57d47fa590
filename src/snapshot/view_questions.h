#pragma once

#include "base/file_view.h"

// The questions under which a snapshot keeps what a view itself answers. Those with rows:
//
//   listing    name, kind, "link"; a name that is withheld has only its digest, in the fourth field
//   statuses   name, kind, size, identity
//   links      name, target
namespace stackmend::view_questions {

// Of a directory.
inline constexpr const char* k_listing = "listing";
inline constexpr const char* k_statuses = "statuses";
inline constexpr const char* k_links = "links";
// Of a file.
inline constexpr const char* k_extract = "extract";
inline constexpr const char* k_binary = "binary";
inline constexpr const char* k_ld_cache = "ld cache";
// Of either.
inline constexpr const char* k_unreadable = "unreadable";

// In the order of FileKind.
inline constexpr std::string_view k_kind_letters = "-?!fds";

inline std::string_view letter_for(FileKind kind) {
  return k_kind_letters.substr(static_cast<size_t>(kind), 1);
}

inline FileKind kind_for(std::string_view letter) {
  const size_t at = letter.size() == 1 ? k_kind_letters.find(letter) : std::string_view::npos;
  return at == std::string_view::npos ? FileKind::unreadable : static_cast<FileKind>(at);
}

// Enough to tell that most other names are absent, and too little to tell the name.
inline uint16_t name_digest(std::string_view name) {
  uint32_t digest = 2166136261;  // FNV-1a
  for (const char c : name) digest = (digest ^ static_cast<unsigned char>(c)) * 16777619;
  return static_cast<uint16_t>(digest ^ digest >> 16);
}

// The directory under which a path's status and link are kept, and its name there.
inline std::pair<std::string_view, std::string_view> directory_and_name(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {"", path};
  return {path.substr(0, std::max<size_t>(slash, 1)), path.substr(slash + 1)};
}

}  // namespace stackmend::view_questions
